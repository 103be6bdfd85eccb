#pragma once

#include <memory>

#include "driver_shim/verbs/device.h"
#include "models/presets/preset.h"

namespace hcasim::fabric {
class Port;
}
namespace hcasim::hca {
class Engine;
}

namespace hcasim::verbs {

// A card of any family in its slot, and the way to the driver and provider that go with it.
class Adapter {
 public:
  // Plugs the card into `host` and `port`.
  Adapter(presets::Family family, sim::Simulation& simulation, const presets::NodeConfig& config,
          host::Host& host, fabric::Port& port);
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter();

  // For observers, and for injecting faults. Software reaches the card only through its device.
  hca::Engine& engine() const;
  // For standing between the card and its slot.
  host::PciFunction& function() const;
  // Boots the card, from a sim::Thread. Throws Error.
  std::unique_ptr<Device> open_device() const;

  struct Parts;

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::verbs
