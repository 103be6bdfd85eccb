#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/config.h"
#include "fabric/port.h"
#include "fabric/switch.h"
#include "sim/simulation.h"

namespace hcasim::fabric {

// A k-ary n-tree: n levels of switches, each with k ports down and, below the top, k up.
struct TreeShape {
  std::uint32_t arity;
  std::uint32_t levels;
};

// The lowest tree, of two levels or more, that 36-port switches can make; then the narrowest.
TreeShape fat_tree_for(std::uint32_t node_count);

// Joins the ports as the topology says, and returns the switches between them.
std::vector<std::unique_ptr<Switch>> lay_cables(sim::Simulation& simulation, const Config& config,
                                                std::span<const std::unique_ptr<Port>> ports);

}  // namespace hcasim::fabric
