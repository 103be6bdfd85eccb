#include "scenarios/engine/node.h"

#include "driver_shim/adapter.h"
#include "driver_shim/checker/checker.h"
#include "driver_shim/cm/manager.h"
#include "fabric/port.h"
#include "models/host/host.h"
#include "sim/invariant.h"

namespace hcasim::scenarios {

Node::Node(sim::Simulation& simulation, const NodeSpec& spec, fabric::Port& port)
    : simulation_{simulation},
      spec_{spec},
      lid_{port.lid()},
      host_{std::make_unique<host::Host>(simulation, spec.config.pcie, spec.config.cpu)},
      card_{std::make_unique<verbs::Adapter>(spec.preset->family, simulation, spec.config, *host_,
                                             port)} {}

Node::~Node() = default;

hca::Engine& Node::engine() const { return card_->engine(); }

void Node::boot(std::uint64_t seed, checker::Checker* checker) {
  device_ = card_->open_device();
  if (checker != nullptr) {
    verbs::Driver& driver = device_->driver();
    driver.set_observer(
        checker->observe({name(), spec_.preset->family, *host_, engine(), driver.attributes()}));
  }
  cm_ = cm::make_manager(simulation_, *device_, {.seed = seed});
}

verbs::Device& Node::device() const {
  invariant(device_ != nullptr, "a node's device is used only after it has booted");
  return *device_;
}

cm::Manager& Node::cm() const {
  invariant(cm_ != nullptr, "a node's connection manager is used only after it has booted");
  return *cm_;
}

}  // namespace hcasim::scenarios
