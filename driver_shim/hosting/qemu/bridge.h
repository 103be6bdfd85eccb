#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "driver_shim/hosting/qemu/protocol_error.h"
#include "models/host/memory.h"

namespace boost::asio {
class io_context;
}
namespace hcasim::sim {
struct Simulation;
}
namespace hcasim::fabric {
class Port;
}
namespace hcasim::presets {
struct NodeConfig;
}
namespace hcasim::external {
class Card;
}

namespace hcasim::hosting::qemu {

// Puts ConnectX-3 cards into the slots of a QEMU that its owner starts. That must be a q35 machine
// with no IOMMU, whose RAM is a shared file, and whose processors run on one thread.
class Bridge {
 public:
  static constexpr std::size_t max_cards = 4;  // each has an interrupt line to itself

  // This and add_card() throw std::system_error if they cannot make their sockets.
  explicit Bridge(sim::Simulation& simulation);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  // The guest finds the cards in this order. The result is for observers.
  external::Card& add_card(const presets::NodeConfig& config, fabric::Port& port);
  // For observers too, once there is a card.
  host::Memory& memory();

  // For QEMU's command line.
  std::vector<std::string> arguments() const;
  // What those refer to. QEMU must inherit them under these numbers; they are close-on-exec.
  std::vector<int> descriptors() const;
  // Closes our copies of them.
  void on_started();

  // Called often, outside the simulation: after each message, and each stretch of simulating.
  void on_step(std::function<void()> handler);
  // For the owner's signals, pipes and timers. Only run() may run it.
  boost::asio::io_context& io();
  // Serves QEMU and advances the simulation until stop(), even if QEMU has gone. Throws
  // ProtocolError, and passes on what a handler or the simulation throws.
  void run();
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hcasim::hosting::qemu
