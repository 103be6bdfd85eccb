#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

using fabric::LinkKind;
using fabric::Mishap;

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

std::optional<fabric::Lid> read_lid(const Field& node, const Nodes& nodes) {
  if (!node) return std::nullopt;
  return fabric::lid_of_node(raw(nodes.names.find(node)));
}

fabric::PacketFilter read_filter(const Field& fault, const Nodes& nodes) {
  fabric::PacketFilter filter{read_lid(fault["from"], nodes), read_lid(fault["to"], nodes)};
  if (filter.from && filter.from == filter.to) fault["to"].fail("no packet goes to its own sender");
  if (const Field packet = fault["packet"]) filter.kind = packet.choice<fabric::PacketKind>();
  return filter;
}

fabric::Fault read_mishap(const Field& fault, Mishap mishap, const Nodes& nodes) {
  Words keys{"from", "to", "packet", "nth", "rate"};
  if (mishap == Mishap::delay) keys.emplace_back("by");
  fault.allow(keys);
  const fabric::PacketFilter filter = read_filter(fault, nodes);
  const Time delay = mishap == Mishap::delay ? fault["by"].time() : Time{};
  const Field nth = fault["nth"];
  if (const Field rate = fault["rate"]) {
    if (nth) rate.fail_at_key("a fault has either 'nth' or 'rate', not both");
    return fabric::RandomFault{mishap, filter, rate.fraction(), delay};
  }
  return fabric::NthPacketFault{mishap, filter, nth ? nth.count<std::uint64_t>(1) : 1, delay};
}

fabric::Fault read_loss(const Field& fault, const Nodes& nodes) {
  fault.allow({"rate", "from", "to", "packet"});
  return fabric::RandomFault{Mishap::drop, read_filter(fault, nodes), fault["rate"].fraction()};
}

fabric::Fault read_link_down(const Field& fault, const Nodes& nodes) {
  fault.allow({"node", "at", "for"});
  fabric::LinkDownFault outage{.node = read_lid(fault["node"], nodes)};
  if (const Field at = fault["at"]) outage.at = at.time();
  if (const Field duration = fault["for"]) outage.duration = duration.time();
  return outage;
}

fabric::Fault read_fault(const Field& item, const Nodes& nodes) {
  const Field fault =
      item.only_entry("fault", {"drop", "corrupt", "duplicate", "delay", "loss", "link_down"});
  if (const auto mishap = sim::named<Mishap>(fault.key())) {
    return read_mishap(fault, *mishap, nodes);
  }
  return fault.key() == "loss" ? read_loss(fault, nodes) : read_link_down(fault, nodes);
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

std::vector<fabric::Fault> read_faults(const Field& section, const Nodes& nodes) {
  std::vector<fabric::Fault> faults;
  if (!section) return faults;
  for (const Field& item : section.items()) faults.push_back(read_fault(item, nodes));
  return faults;
}

}  // namespace hcasim::scenarios
