#pragma once

#include <map>

#include "driver_shim/hosting/observed_memory.h"
#include "driver_shim/hosting/process.h"
#include "driver_shim/hosting/server/iommu.h"
#include "sim/thread.h"

namespace hcasim::hosting {

using Iommus = std::map<const host::Host*, Iommu>;

class HostedProcess final : public Process {
 public:
  HostedProcess(pid_t pid, Descriptor mem, Iommus& iommus)
      : pid_{pid}, memory_{pid, std::move(mem)}, iommus_{iommus} {}

  pid_t pid() const override { return pid_; }
  verbs::Errno copy_in(host::VirtualAddress from, Bytes into) override;
  verbs::Errno copy_out(host::VirtualAddress to, ConstBytes from) override;
  host::AddressSpace& address_space(host::Host& host) override;
  const ObservedMemory* observed_memory(host::Host& host) override;
  // The same, but with no card in mind.
  const ObservedMemory& memory() const { return view_; }

  // The first call gives a pipe that hangs up when this object goes.
  Descriptor lease_memory();

  // News is whatever a polling thread could notice: a DMA write, or an event.
  void on_news();
  std::uint64_t news() const { return news_; }
  sim::Signal& news_signal() { return news_signal_; }

 private:
  class View final : public ObservedMemory {
   public:
    View(const ProcessMemory& memory, const Iommu::Domain* domain)
        : memory_{memory}, domain_{domain} {}

    bool try_read(host::VirtualAddress address, Bytes into) const override {
      return memory_.read(address, into);
    }
    std::optional<host::BusAddress> bus_address(host::VirtualAddress address) const override {
      return domain_ != nullptr ? domain_->bus_address(address) : std::nullopt;
    }

   private:
    const ProcessMemory& memory_;
    const Iommu::Domain* domain_;
  };

  pid_t pid_;
  ProcessMemory memory_;
  Descriptor lease_;
  Iommus& iommus_;
  std::map<const host::Host*, Iommu::Domain> domains_;
  View view_{memory_, nullptr};
  std::map<const host::Host*, View> views_;
  std::uint64_t news_ = 0;
  sim::Signal news_signal_;
};

}  // namespace hcasim::hosting
