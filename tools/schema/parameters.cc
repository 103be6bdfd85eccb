#include "tools/schema/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/presets/preset.h"
#include "scenarios/engine/grammar/grammar.h"
#include "sim/units.h"

namespace hcasim::tools::schema {
namespace {

using grammar::Shape;
using presets::Parameter;

bool takes(const Parameter& parameter, std::string_view text) {
  try {
    parameter.set(text);
    return true;
  } catch (const sim::BadValue&) {
    return false;
  }
}

// Of "a, b, c".
std::vector<std::string> listed_words(std::string_view list) {
  std::vector<std::string> words;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(", ", start), list.size());
    words.emplace_back(list.substr(start, end - start));
    start = end + 2;
  }
  return words;
}

// They are too many for the parameter to list, so it is asked about each that could exist.
std::vector<std::string> slots(const Parameter& pcie) {
  std::vector<std::string> words;
  for (int generation = 1; generation <= 9; ++generation) {
    for (int lanes = 1; lanes <= 32; lanes *= 2) {
      words.push_back(fmt::format("gen{}x{}", generation, lanes));
    }
  }
  for (const int megahertz : {66, 100, 133, 266, 533}) {
    words.push_back(fmt::format("pcix{}", megahertz));
  }
  std::erase_if(words, [&](const std::string& word) { return !takes(pcie, word); });
  return words;
}

// Of text that ends in "1 to 16" or "64B to 4KiB".
Shape with_range(Shape shape, std::string_view allowed) {
  const std::string_view low = allowed.substr(0, allowed.rfind(" to "));
  shape.min = sim::parse_size(low.substr(low.rfind(' ') + 1));
  shape.max = sim::parse_size(allowed.substr(allowed.rfind(' ') + 1));
  return shape;
}

Shape shape_of(const Parameter& parameter) {
  if (parameter.name == "pcie") return grammar::one_of(slots(parameter));
  if (parameter.unit == "time") return grammar::a(Shape::Kind::time);
  if (parameter.unit == "bytes") {
    return with_range({.kind = Shape::Kind::size, .power_of_two = true}, parameter.allowed);
  }
  if (!parameter.unit.empty()) return with_range(grammar::count(), parameter.allowed);
  if (takes(parameter, "true")) return grammar::a(Shape::Kind::flag);
  return grammar::one_of(listed_words(parameter.allowed));
}

grammar::Key key_of(const Parameter& parameter) {
  grammar::Key key{parameter.name, shape_of(parameter), parameter.meaning};
  if (key.shape.kind == Shape::Kind::count) {
    key.meaning += fmt::format(" ({} {})", parameter.allowed, parameter.unit);
  } else if (!parameter.unit.empty()) {
    key.meaning += fmt::format(" ({})", parameter.allowed);
  }
  return key;
}

// Empty if the settings have none.
std::string_view value_in(std::span<const presets::Setting> settings, std::string_view parameter) {
  const auto found = std::ranges::find(settings, parameter, &presets::Setting::parameter);
  return found == settings.end() ? "" : found->value;
}

// There is one default only if all the cards that have the parameter agree.
void add_card_defaults(grammar::Key& key) {
  std::vector<std::string> defaults;
  std::vector<std::string_view> values;
  std::vector<std::string_view> lacking;
  for (const presets::Preset* card : presets::all_presets()) {
    const std::string_view value = value_in(card->settings, key.name);
    if (value.empty()) {
      lacking.push_back(card->name);
    } else {
      values.push_back(value);
      defaults.push_back(fmt::format("{} on {}", value, card->name));
    }
  }
  if (!values.empty() && std::ranges::count(values, values.front()) == std::ssize(values)) {
    key.otherwise = values.front();
  } else {
    key.meaning += fmt::format(". By default {}", fmt::join(defaults, ", "));
  }
  if (!lacking.empty()) key.meaning += fmt::format(". Not on {}", fmt::join(lacking, ", "));
}

}  // namespace

std::vector<grammar::Key> node_parameters() {
  presets::NodeConfig config;
  std::vector<grammar::Key> keys;
  for (const Parameter& parameter : presets::parameters_of(config)) {
    add_card_defaults(keys.emplace_back(key_of(parameter)));
  }
  return keys;
}

grammar::Form whole_node() {
  grammar::Form form = grammar::node();
  for (grammar::Key& key : node_parameters()) form.keys.push_back(std::move(key));
  return form;
}

grammar::Form whole_fabric() {
  grammar::Form form = grammar::fabric_section();
  fabric::Config config;
  for (const Parameter& parameter : presets::parameters_of(config)) {
    form.keys.emplace_back(key_of(parameter)).otherwise =
        value_in(presets::fabric_settings(), parameter.name);
  }
  return form;
}

}  // namespace hcasim::tools::schema
