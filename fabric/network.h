#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/config.h"
#include "fabric/port.h"
#include "sim/probe.h"
#include "sim/simulation.h"

namespace hcasim::fabric {

class Switch;

// Ports, and the cables and switches between them.
class Network {
 public:
  static constexpr std::size_t max_nodes = 4096;

  // Throws std::invalid_argument if the topology cannot join that many nodes.
  Network(sim::Simulation& simulation, const Config& config, std::size_t node_count,
          std::uint64_t seed);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  const Config& config() const { return config_; }
  std::size_t node_count() const { return ports_.size(); }
  Port& port(std::size_t index) { return *ports_.at(index); }

  // Replaces any earlier faults. Their counts and times start now.
  void arm_faults(std::span<const Fault> faults);
  // How many packets the NthPacketFault at this position has counted.
  std::uint64_t packets_matched(std::size_t fault) const;
  // By all switches together.
  std::uint64_t packets_forwarded() const;

  // Every packet that a card sends, whatever then becomes of it.
  sim::Probe<PacketSent>& sent() { return sent_; }
  // Only with Config::managed.
  sim::Probe<LinkUp>& link_up() { return link_up_; }

 private:
  Config config_;
  sim::Probe<PacketSent> sent_;
  sim::Probe<LinkUp> link_up_;
  std::unique_ptr<FaultInjector> faults_;
  std::vector<std::unique_ptr<Port>> ports_;
  std::vector<std::unique_ptr<Switch>> switches_;
};

}  // namespace hcasim::fabric
