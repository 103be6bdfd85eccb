#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

using fabric::LinkKind;

bool has_link(const NodeSpec& node, LinkKind link) {
  return std::ranges::count(node.preset->abilities.links, link) > 0;
}

LinkKind fastest_common_link(const Field& link, const Nodes& nodes) {
  std::optional<LinkKind> fastest;
  for (const LinkKind kind : nodes.specs.front().preset->abilities.links) {
    const auto has_it = [kind](const NodeSpec& node) { return has_link(node, kind); };
    if (std::ranges::all_of(nodes.specs, has_it)) fastest = std::max(fastest.value_or(kind), kind);
  }
  if (!fastest) link.fail("the cards have no kind of link in common");
  return *fastest;
}

void check_cards(const Field& section, const fabric::Config& config, const Nodes& nodes) {
  const std::string link = fmt::format("{} links", sim::name_of(config.link));
  const std::string mtu = fmt::format("an MTU of {}", config.mtu);
  for (std::uint32_t index = 0; index < nodes.specs.size(); ++index) {
    const NodeIndex node{index};
    nodes.require(has_link(nodes[node], config.link), node, link, section["link"]);
    nodes.require(config.mtu <= nodes.abilities(node).max_mtu, node, mtu, section["mtu"]);
  }
}

}  // namespace

fabric::Config read_fabric(const Field& section, const Nodes& nodes) {
  fabric::Config config = presets::default_fabric();
  read_parameters(section, presets::parameters_of(config), {"link", "topology", "mtu"});

  const Field link = section["link"];
  config.link = link ? link.choice<LinkKind>() : fastest_common_link(link, nodes);
  if (const Field topology = section["topology"]) {
    config.topology = topology.choice<fabric::Topology>();
    if (config.topology == fabric::Topology::direct && nodes.specs.size() != 2) {
      topology.fail(fmt::format("a direct cable joins 2 nodes, not {}", nodes.specs.size()));
    }
  }
  if (const Field mtu = section["mtu"]) {
    const auto bytes = mtu.size<std::uint64_t>();
    if (bytes < 256 || bytes > 4096 || !std::has_single_bit(bytes)) {
      mtu.fail(quote(mtu.text()) + " is not 256, 512, 1024, 2048 or 4096");
    }
    config.mtu = static_cast<std::uint32_t>(bytes);
  }
  check_cards(section, config, nodes);
  return config;
}

}  // namespace hcasim::scenarios
