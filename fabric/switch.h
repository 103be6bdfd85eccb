#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "fabric/config.h"
#include "fabric/link.h"
#include "sim/simulation.h"

namespace hcasim::fabric {

// Where a switch of a tree sends each LID. Its ports that lead down come first.
struct Routes {
  // Nothing if no node has that LID.
  std::optional<std::uint32_t> port_for(Lid destination) const;
  // The first port from `from` on that gets a copy of a multicast packet from port `entry`.
  std::optional<std::uint32_t> flood_port(std::uint32_t entry, std::uint32_t from) const;

  std::uint32_t node_count = 0;  // in the whole network
  std::uint32_t first_node_below = 0;
  std::uint32_t nodes_per_down_port = 1;
  std::uint32_t down_ports = 0;
  std::uint32_t up_ports = 0;
};

// A cut-through crossbar with a FIFO at each input. An output serves the inputs that want it in
// the order in which they became ready, which under load is round robin.
class Switch {
 public:
  Switch(sim::Simulation& simulation, const Config& config, const Routes& routes);
  Switch(const Switch&) = delete;
  Switch& operator=(const Switch&) = delete;
  ~Switch();

  Link& incoming(std::uint32_t port);
  void connect(std::uint32_t port, Link& outgoing);
  std::uint64_t packets_forwarded() const { return packets_forwarded_; }

 private:
  class Input;
  class Output;

  sim::Scheduler& scheduler_;
  Routes routes_;
  std::vector<std::unique_ptr<Input>> inputs_;
  std::vector<std::unique_ptr<Output>> outputs_;  // null where there is no cable
  std::uint64_t packets_forwarded_ = 0;
};

}  // namespace hcasim::fabric
