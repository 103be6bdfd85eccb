#include "scenarios/embed/setup.h"

#include <fmt/format.h>

#include <utility>

#include "scenarios/embed/scenario_of.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/override.h"
#include "scenarios/engine/load/read.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"

namespace hcasim::embed {
namespace {

using scenarios::LoadError;
using scenarios::quote;
using scenarios::Value;
using scenarios::ValuePtr;

const char* const whole_setup = "the setup";

scenarios::Place place_called(std::string source) {
  return {std::make_shared<const std::string>(std::move(source))};
}

ValuePtr shared(Value value) { return std::make_shared<const Value>(std::move(value)); }

}  // namespace

Setup::Setup() : document_{shared({Value::Kind::map, place_called(whole_setup)})} {}

Setup Setup::from_file(const std::filesystem::path& scenario) {
  const std::string source = scenario.string();
  Setup setup;
  setup.document_ = scenarios::parse_yaml(
      scenarios::decode_text(scenarios::read_bytes(scenario), source), source);
  return setup;
}

// Built as values, so that no character in a name can be taken for YAML.
Setup& Setup::add_node(std::string_view name, std::string_view device) {
  const scenarios::Place place = place_called("add_node");
  Value node{Value::Kind::map, place};
  node.entries.push_back(
      {"device", place, shared({Value::Kind::scalar, place, std::string{device}})});

  Value nodes{Value::Kind::map, place};
  if (const scenarios::Entry* earlier = document_->find("nodes")) {
    nodes.entries = earlier->value->entries;
  }
  if (nodes.find(name) != nullptr) {
    throw LoadError{place.location(), "there is already a node called " + quote(name)};
  }
  nodes.entries.push_back({std::string{name}, place, shared(std::move(node))});
  document_ = scenarios::overridden(*document_, {"nodes", place, shared(std::move(nodes))});
  return *this;
}

Setup& Setup::set(std::string_view key, std::string_view value) {
  const scenarios::Override change =
      scenarios::parse_override(fmt::format("{}={}", key, value), fmt::format("set {}", key));
  document_ = scenarios::overridden(*document_, change);
  return *this;
}

std::vector<std::string> Setup::node_names() const {
  const scenarios::Scenario scenario = scenario_of(*this);
  std::vector<std::string> names;
  for (const scenarios::NodeSpec& node : scenario.nodes) names.push_back(node.name);
  return names;
}

scenarios::Scenario scenario_of(const Setup& setup) {
  const scenarios::Field root{"scenario", *setup.document_};
  scenarios::check_sections(root);
  scenarios::Scenario scenario = scenarios::read_system(root);
  for (const scenarios::NodeSpec& node : scenario.nodes) {
    if (node.verb_faults.empty()) continue;
    root["faults"].fail_at_key("'fail_verb' strikes only programs that run under hcasim exec");
  }
  return scenario;
}

std::size_t index_of_node(const scenarios::Scenario& scenario, std::string_view name) {
  scenarios::Words names;
  for (const scenarios::NodeSpec& node : scenario.nodes) {
    if (node.name == name) return names.size();
    names.push_back(node.name);
  }
  throw LoadError{{whole_setup}, "it has no node " + quote(name) + scenarios::suggest(name, names)};
}

}  // namespace hcasim::embed
