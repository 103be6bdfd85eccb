#include "fabric/topology.h"

#include "sim/invariant.h"

namespace hcasim::fabric {
namespace {

using Ports = std::span<const std::unique_ptr<Port>>;
using Switches = std::vector<std::unique_ptr<Switch>>;

constexpr std::uint32_t max_arity = 18;

std::uint32_t power(std::uint32_t base, std::uint32_t exponent) {
  std::uint32_t result = 1;
  for (std::uint32_t step = 0; step < exponent; ++step) result *= base;
  return result;
}

void join(Port& card, Switch& leaf, std::uint32_t port) {
  card.connect(leaf.incoming(port));
  leaf.connect(port, card.incoming());
}

void join(Switch& lower, std::uint32_t lower_port, Switch& upper, std::uint32_t upper_port) {
  lower.connect(lower_port, upper.incoming(upper_port));
  upper.connect(upper_port, lower.incoming(lower_port));
}

// A lone port gets a loopback plug.
void lay_direct(Ports ports) {
  Port& first = *ports.front();
  Port& last = *ports.back();
  first.connect(last.incoming(), last.lid());
  last.connect(first.incoming(), first.lid());
}

// Level by level, from the leaves up.
Switches make_switches(sim::Simulation& simulation, const Config& config, TreeShape shape,
                       std::uint32_t node_count) {
  const std::uint32_t width = power(shape.arity, shape.levels - 1);
  Switches switches;
  for (std::uint32_t level = 0; level < shape.levels; ++level) {
    const std::uint32_t reach = power(shape.arity, level);
    for (std::uint32_t index = 0; index < width; ++index) {
      const Routes routes{.node_count = node_count,
                          .first_node_below = index / reach * reach * shape.arity,
                          .nodes_per_down_port = reach,
                          .down_ports = shape.arity,
                          .up_ports = level + 1 < shape.levels ? shape.arity : 0};
      switches.push_back(std::make_unique<Switch>(simulation, config, routes));
    }
  }
  return switches;
}

// Written in base k, a switch's index differs from those of its parents only in digit `level`.
void join_to_parents(const Switches& switches, TreeShape shape, std::uint32_t level) {
  const std::uint32_t width = power(shape.arity, shape.levels - 1);
  const std::uint32_t weight = power(shape.arity, level);
  for (std::uint32_t index = 0; index < width; ++index) {
    const std::uint32_t digit = index / weight % shape.arity;
    for (std::uint32_t up = 0; up < shape.arity; ++up) {
      const std::uint32_t parent = index - digit * weight + up * weight;
      join(*switches[level * width + index], shape.arity + up,
           *switches[(level + 1) * width + parent], digit);
    }
  }
}

Switches lay_tree(sim::Simulation& simulation, const Config& config, TreeShape shape, Ports ports) {
  const auto node_count = static_cast<std::uint32_t>(ports.size());
  Switches switches = make_switches(simulation, config, shape, node_count);
  for (std::uint32_t node = 0; node < node_count; ++node) {
    join(*ports[node], *switches[node / shape.arity], node % shape.arity);
  }
  for (std::uint32_t level = 0; level + 1 < shape.levels; ++level) {
    join_to_parents(switches, shape, level);
  }
  return switches;
}

}  // namespace

TreeShape fat_tree_for(std::uint32_t node_count) {
  TreeShape shape{.arity = 2, .levels = 2};
  while (power(max_arity, shape.levels) < node_count) ++shape.levels;
  while (power(shape.arity, shape.levels) < node_count) ++shape.arity;
  return shape;
}

Switches lay_cables(sim::Simulation& simulation, const Config& config, Ports ports) {
  const auto node_count = static_cast<std::uint32_t>(ports.size());
  switch (config.topology) {
    case Topology::direct: lay_direct(ports); return {};
    case Topology::single_switch:
      return lay_tree(simulation, config, {.arity = node_count, .levels = 1}, ports);
    case Topology::fat_tree: return lay_tree(simulation, config, fat_tree_for(node_count), ports);
  }
  broken_invariant("a topology is of a known kind");
}

}  // namespace hcasim::fabric
