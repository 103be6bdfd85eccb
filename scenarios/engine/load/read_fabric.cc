#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

using fabric::LinkKind;

bool has_link(const NodeSpec& node, LinkKind link) {
  return std::ranges::count(node.preset->abilities.links, link) > 0;
}

std::string links_of(const NodeSpec& node) {
  Words links;
  for (const LinkKind link : node.preset->abilities.links) links.push_back(sim::name_of(link));
  return fmt::format("{}", fmt::join(links, ", "));
}

std::string describe_card(const NodeSpec& node) {
  return fmt::format("the {} of node {} ({})", node.preset->name, quote(node.name), links_of(node));
}

LinkKind fastest_common_link(const Field& link, const Nodes& nodes) {
  const NodeSpec& first = nodes.specs.front();
  std::vector<LinkKind> common = first.preset->abilities.links;
  for (const NodeSpec& node : nodes.specs) {
    std::erase_if(common, [&node](LinkKind kind) { return !has_link(node, kind); });
    if (!common.empty()) continue;
    link.fail(
        fmt::format("{} and {} cannot share a link", describe_card(first), describe_card(node)));
  }
  return std::ranges::max(common);
}

void check_cards(const Field& section, const fabric::Config& config, const Nodes& nodes) {
  const std::string mtu = fmt::format("an MTU of {}", config.mtu);
  for (std::uint32_t index = 0; index < nodes.specs.size(); ++index) {
    const NodeIndex node{index};
    if (!has_link(nodes[node], config.link)) {
      nodes.require(
          false, node,
          fmt::format("{} links; it has {}", sim::name_of(config.link), links_of(nodes[node])),
          section["link"]);
    }
    const presets::Abilities& card = nodes.abilities(node);
    nodes.require(card.is_iwarp() || config.mtu <= card.max_mtu, node, mtu, section["mtu"]);
  }
}

}  // namespace

fabric::Config read_fabric(const Field& section, const Nodes& nodes) {
  fabric::Config config = presets::default_fabric();
  read_parameters(section, presets::parameters_of(config), grammar::fabric_section().key_names());

  const Field link = section["link"];
  config.link = fastest_common_link(link, nodes);
  if (link) config.link = link.choice<LinkKind>();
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
