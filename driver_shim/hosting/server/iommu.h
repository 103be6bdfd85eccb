#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "driver_shim/hosting/server/process_memory.h"
#include "models/host/sparse_memory.h"

namespace hcasim::hosting {

// Puts processes' pinned pages on one host's bus.
//
// Bus addresses follow the order of pinning, so the randomised layout of a process does not reach
// the card. None is used twice, and no two pages are neighbours, as in simulated memory.
class Iommu final : private host::Memory {
 public:
  // One process's pages.
  class Domain final : public host::AddressSpace {
   public:
    // `on_write` is called after each DMA write.
    Domain(Iommu& iommu, const ProcessMemory& memory, std::function<void()> on_write)
        : iommu_{iommu}, memory_{memory}, on_write_{std::move(on_write)} {}
    Domain(const Domain&) = delete;
    Domain& operator=(const Domain&) = delete;
    ~Domain() override;

    std::optional<std::vector<host::BusAddress>> pin(host::VirtualAddress address,
                                                     std::uint64_t length, host::Pin use) override;
    void unpin(host::VirtualAddress address, std::uint64_t length) override;
    // Of the smallest pinned range that holds it, since a queue may also lie in a large region.
    std::optional<host::BusAddress> bus_address(host::VirtualAddress address) const;

   private:
    friend class Iommu;

    struct Pinned {
      std::uint64_t first_frame = 0;
      std::uint64_t uses = 0;
    };

    Iommu& iommu_;
    const ProcessMemory& memory_;
    std::function<void()> on_write_;
    std::map<std::pair<host::VirtualAddress, std::uint64_t>, Pinned> pinned_;  // by start and pages
  };

  explicit Iommu(host::SparseMemory& bus);
  Iommu(const Iommu&) = delete;
  Iommu& operator=(const Iommu&) = delete;
  ~Iommu() override { bus_.detach(*this); }

 private:
  struct Run {
    const Domain* domain;
    host::VirtualAddress start;
    std::uint64_t pages;
  };

  struct Target {
    const Domain* domain;
    host::VirtualAddress address;
  };

  // The bus cuts each access at page boundaries.
  void read(host::BusAddress address, Bytes into) override;
  void write(host::BusAddress address, ConstBytes from) override;
  std::optional<Target> translate(host::BusAddress address) const;

  host::SparseMemory& bus_;
  std::map<std::uint64_t, Run> runs_;  // by first frame
  std::uint64_t next_frame_ = 0;
};

}  // namespace hcasim::hosting
