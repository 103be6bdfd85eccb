#include "fabric/network.h"

#include <stdexcept>
#include <string>

#include "fabric/fault_injector.h"
#include "fabric/topology.h"

namespace hcasim::fabric {

Network::Network(sim::Simulation& simulation, const Config& config, std::size_t node_count,
                 std::uint64_t seed)
    : config_{config}, faults_{std::make_unique<FaultInjector>(simulation, seed)} {
  const std::size_t limit = config.topology == Topology::direct ? 2 : max_nodes;
  if (node_count == 0 || node_count > limit) {
    throw std::invalid_argument{"the topology '" + std::string{sim::name_of(config.topology)} +
                                "' joins 1 to " + std::to_string(limit) + " nodes, not " +
                                std::to_string(node_count)};
  }
  for (std::size_t node = 0; node < node_count; ++node) {
    ports_.push_back(
        std::make_unique<Port>(simulation, config, lid_of_node(node), *faults_, sent_, link_up_));
  }
  switches_ = lay_cables(simulation, config, ports_);
}

Network::~Network() = default;

void Network::arm_faults(std::span<const Fault> faults) { faults_->arm(faults); }

std::uint64_t Network::packets_matched(std::size_t fault) const {
  return faults_->packets_matched(fault);
}

std::uint64_t Network::packets_forwarded() const {
  std::uint64_t total = 0;
  for (const auto& each : switches_) total += each->packets_forwarded();
  return total;
}

}  // namespace hcasim::fabric
