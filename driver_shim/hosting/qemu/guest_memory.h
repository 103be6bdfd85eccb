#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "driver_shim/hosting/qemu/proxy_protocol.h"
#include "driver_shim/hosting/server/descriptor.h"
#include "models/host/memory.h"

namespace hcasim::hosting::qemu {

// The guest's RAM, mapped from QEMU's files. A bus address is a physical address of the guest's.
//
// The guest may run meanwhile. So a transfer goes upwards, and splits no aligned word: a CQE's
// owner bit lands last, and a WQE's is read first.
class GuestMemory final : public host::Memory {
 public:
  // Replaces all the regions, or throws ProtocolError and keeps them.
  void remap(const proxy::MemoryMap& map, std::span<const Descriptor> files);

  void read(host::BusAddress address, Bytes into) override;
  void write(host::BusAddress address, ConstBytes from) override;

 private:
  struct Unmap {
    void operator()(std::uint8_t* start) const;
    std::uint64_t size;
  };
  struct Region {
    std::uint64_t address;
    std::uint64_t size;
    std::unique_ptr<std::uint8_t[], Unmap> start;
  };
  // A stretch of the bus that is all in one region, or all in none.
  struct Stretch {
    std::uint8_t* start;  // null in none
    std::size_t size;
  };

  static Region map_region(std::uint64_t address, std::uint64_t size, const Descriptor& file,
                           std::uint64_t offset);
  Stretch stretch_at(host::BusAddress address, std::size_t most) const;

  std::vector<Region> regions_;
};

}  // namespace hcasim::hosting::qemu
