#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/load/limits.h"
#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

const presets::Preset& read_device(const Field& device) {
  if (const presets::Preset* preset = presets::find_preset(device.word())) return *preset;
  device.fail(no_such_device(device.word()));
}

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
    read_parameters(entry, parameters, {"device", "receive_linking"});
  }
  node.preset = &read_device(device);
  check_parts(entry, node, parameters);
  if (const Field linking = entry["receive_linking"]) {
    node.config.receive_linking = linking.choice<presets::ReceiveLinking>();
  }
  check_options(entry, node);
  return node;
}

}  // namespace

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
  if (entries.size() > limits::nodes) {
    section.fail_at_key(
        fmt::format("{} nodes are more than the limit of {}", entries.size(), limits::nodes));
  }
  Nodes nodes;
  for (const Field& entry : entries) {
    nodes.names.add(entry.declared_name(), static_cast<NodeIndex>(nodes.specs.size()));
    nodes.specs.push_back(read_node(entry));
  }
  return nodes;
}

}  // namespace hcasim::scenarios
