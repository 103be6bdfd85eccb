#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

// Parsing a preset's settings for each node of each point would take most of the time to load.
const presets::NodeConfig& defaults_of(const presets::Preset& preset) {
  static std::map<const presets::Preset*, presets::NodeConfig> parsed;
  if (!parsed.contains(&preset)) parsed.emplace(&preset, preset.config());
  return parsed.at(&preset);
}

[[noreturn]] void refuse(const NodeSpec& node, std::string_view feature, const Field& asker) {
  asker.fail(fmt::format("the {} of node {} does not support {}", node.preset->name,
                         quote(node.name), feature));
}

void check_options(const Field& entry, const NodeSpec& node) {
  const presets::Abilities& card = node.preset->abilities;
  if (node.config.card.memory_extensions && !card.memory_extensions) {
    refuse(node, "the memory management extensions", entry["memory_extensions"]);
  }
  if (node.config.receive_linking == presets::ReceiveLinking::late && !card.linked_receives) {
    refuse(node, "late linking: it follows no links between receive WQEs",
           entry["receive_linking"]);
  }
}

// A preset sets the parameters of the parts that its card has, and no others.
void check_parts(const Field& entry, const NodeSpec& node,
                 const std::vector<presets::Parameter>& parameters) {
  const auto settings = node.preset->settings;
  for (const presets::Parameter& parameter : parameters) {
    const Field field = entry[parameter.name];
    if (!field) continue;
    if (std::ranges::count(settings, parameter.name, &presets::Setting::parameter) == 0) {
      refuse(node, fmt::format("the parameter {}: it has no such part", parameter.name), field);
    }
  }
}

NodeSpec read_node(const Field& entry) {
  NodeSpec node{.name = entry.declared_name()};
  const Field device = entry["device"];
  if (device) node.config = defaults_of(read_device(device));
  std::vector<presets::Parameter> parameters;
  if (!device || entry.entries().size() > 1) {
    parameters = presets::parameters_of(node.config);
    read_parameters(entry, parameters, grammar::node().key_names());
  }
  node.preset = &read_device(device);
  check_parts(entry, node, parameters);
  if (const Field linking = entry["receive_linking"]) {
    node.config.receive_linking = linking.choice<presets::ReceiveLinking>();
  }
  check_options(entry, node);
  return node;
}

std::uint32_t count_of(const Field& entry) {
  const Field count = entry["count"];
  return count ? count.count<std::uint32_t>(1, limits::nodes) : 1;
}

void check_total(const Field& section, const std::vector<Field>& entries) {
  std::size_t total = entries.size();
  if (total <= limits::nodes) {
    for (const Field& entry : entries) total += count_of(entry) - 1;
  }
  if (total <= limits::nodes) return;
  section.fail_at_key(fmt::format("{} nodes are more than the limit of {}", total, limits::nodes));
}

void add_name(Nodes& nodes, const Field& entry, const std::string& name, std::uint32_t count = 1) {
  if (nodes.names.add(name, static_cast<NodeIndex>(nodes.specs.size()), count)) return;
  entry.fail_at_key(fmt::format(
      "the name {} is used twice: a group's members have its name and a number", quote(name)));
}

void add_entry(Nodes& nodes, const Field& entry) {
  const NodeSpec node = read_node(entry);
  const std::uint32_t count = count_of(entry);
  add_name(nodes, entry, node.name, count);
  if (!entry["count"]) {
    nodes.specs.push_back(node);
    return;
  }
  for (std::uint32_t member = 0; member < count; ++member) {
    const std::string name = node.name + std::to_string(member);
    add_name(nodes, entry, name);
    nodes.specs.emplace_back(node).name = name;
  }
}

}  // namespace

NodeIndex NodeNames::find(const Field& reference) const {
  const Span span = spans_.find(reference);
  if (span.count == 1) return span.first;
  const std::string& group = reference.word();
  reference.fail(fmt::format("{} is a group; name one of its nodes, {} to {}", quote(group),
                             quote(group + "0"), quote(group + std::to_string(span.count - 1))));
}

std::vector<NodeIndex> NodeNames::members(const Field& references) const {
  std::vector<NodeIndex> members;
  std::set<NodeIndex> seen;
  for (const Field& reference : references.one_or_more()) {
    const Span span = spans_.find(reference);
    for (std::uint32_t member = 0; member < span.count; ++member) {
      members.push_back(NodeIndex{raw(span.first) + member});
      if (seen.insert(members.back()).second) continue;
      reference.fail(quote(reference.word()) + " repeats a node that the list already has");
    }
  }
  if (members.empty()) references.fail("name at least one node or group");
  return members;
}

void Nodes::require(bool able, NodeIndex node, std::string_view feature, const Field& asker) const {
  if (!able) refuse((*this)[node], feature, asker);
}

void Nodes::require_memory_extensions(NodeIndex node, std::string_view feature,
                                      const Field& asker) const {
  require(abilities(node).memory_extensions, node, feature, asker);
  if ((*this)[node].config.card.memory_extensions) return;
  require(false, node, fmt::format("{}: its memory_extensions is false", feature), asker);
}

void read_parameters(const Field& section, const std::vector<presets::Parameter>& parameters,
                     Words others) {
  for (const presets::Parameter& parameter : parameters) others.push_back(parameter.name);
  section.allow(others);
  for (const presets::Parameter& parameter : parameters) {
    if (const Field field = section[parameter.name]) field.parse_with(parameter.set);
  }
}

Nodes read_nodes(const Field& section) {
  section.value();
  const std::vector<Field> entries = section.entries();
  if (entries.empty()) section.fail("name at least one, as in 'host: {device: connectx3}'");
  check_total(section, entries);
  Nodes nodes;
  for (const Field& entry : entries) add_entry(nodes, entry);
  return nodes;
}

}  // namespace hcasim::scenarios
