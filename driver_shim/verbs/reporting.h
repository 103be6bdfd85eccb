#pragma once

#include "driver_shim/verbs/observer.h"
#include "driver_shim/verbs/result.h"

// How our own providers keep an Observer informed.
namespace hcasim::verbs {

class SimulatedProgramMemory final : public ProgramMemory {
 public:
  explicit SimulatedProgramMemory(const host::SimulatedAddressSpace& space) : space_{space} {}

  void read(host::VirtualAddress address, Bytes into) const override { space_.read(address, into); }
  std::optional<host::BusAddress> bus_address(host::VirtualAddress address) const override {
    return host::SimulatedAddressSpace::translate(address);
  }

 private:
  const host::SimulatedAddressSpace& space_;
};

// Runs `write`, which posts all of the requests or none.
template <typename Write>
Errno reported_post(Observer* observer, Post post, Write write) {
  if (observer == nullptr) return write();
  observer->post_began(post.queue);
  const Errno outcome = write();
  post.result = static_cast<int>(outcome);
  post.all_or_none = true;
  observer->post_ended(post);
  return outcome;
}

}  // namespace hcasim::verbs
