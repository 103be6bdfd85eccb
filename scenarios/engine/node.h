#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "scenarios/engine/scenario.h"

namespace hcasim::sim {
struct Simulation;
}
namespace hcasim::fabric {
class Port;
}
namespace hcasim::host {
class Host;
}
namespace hcasim::hca {
class Engine;
}
namespace hcasim::verbs {
class Adapter;
class Device;
}  // namespace hcasim::verbs
namespace hcasim::checker {
class Checker;
}
namespace hcasim::cm {
class Manager;
}

namespace hcasim::scenarios {

// One machine: a host, the card in its slot, and the kernel software that drives the card.
class Node {
 public:
  // Keeps references to all three.
  Node(sim::Simulation& simulation, const NodeSpec& spec, fabric::Port& port);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  const std::string& name() const { return spec_.name; }
  fabric::Lid lid() const { return lid_; }
  host::Host& host() const { return *host_; }
  // For observers. Software reaches the card only through device().
  hca::Engine& engine() const;

  // Starts the driver and the connection manager, from a sim::Thread. The checker is optional.
  void boot(std::uint64_t seed, checker::Checker* checker);
  // These two exist once boot() has returned.
  verbs::Device& device() const;
  cm::Manager& cm() const;

 private:
  sim::Simulation& simulation_;
  const NodeSpec& spec_;
  fabric::Lid lid_;
  std::unique_ptr<host::Host> host_;
  std::unique_ptr<verbs::Adapter> card_;
  std::unique_ptr<verbs::Device> device_;
  std::unique_ptr<cm::Manager> cm_;
};

}  // namespace hcasim::scenarios
