#include "tools/sensitivity/assumptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "scenarios/engine/load/preset_file.h"
#include "sim/invariant.h"
#include "sim/units.h"

namespace hcasim::tools {
namespace {

using presets::Setting;
using scenarios::Entry;
using scenarios::Value;

// A preset file may assume a value without giving it a range, and both ends are then that value.
bool is_assumed(const Setting& setting) {
  return setting.origin == presets::Origin::assumed && setting.low != setting.high;
}

bool is_set_in(const Entry* section, const Setting& setting) {
  return section != nullptr && section->value->find(setting.parameter) != nullptr;
}

// For each node, its entry under `nodes`. A group's members share one.
std::vector<const Entry*> entries_of_nodes(const Value& document) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : document.find("nodes")->value->entries) {
    const Entry* count = entry.value->find("count");
    entries.insert(entries.end(), count != nullptr ? sim::parse_count(count->value->text) : 1,
                   &entry);
  }
  return entries;
}

bool belongs_to_host(const Setting& setting) {
  return setting.parameter.starts_with("cpu_") || setting.parameter == "memory_latency";
}

template <typename Config>
void assign(Config& config, const std::map<std::string_view, std::string_view>& values) {
  if (values.empty()) return;
  for (const presets::Parameter& parameter : presets::parameters_of(config)) {
    if (values.contains(parameter.name)) parameter.set(values.at(parameter.name));
  }
}

}  // namespace

Assumptions::Assumptions(const scenarios::Study& study) : study_{study} {
  for (std::size_t point = 0; point < study.size(); ++point) survey(point);
  for (std::vector<bool>& used : in_use_) used.resize(list_.size());
  choose_labels();
}

void Assumptions::survey(std::size_t point) {
  const scenarios::ValuePtr document = study_.document(point);
  const std::vector<scenarios::NodeSpec> nodes = study_.point(point).nodes;
  const std::vector<const Entry*> entries = entries_of_nodes(*document);
  invariant(entries.size() == nodes.size(), "every node comes from one entry");

  std::set<std::size_t> used;
  std::vector<std::pair<std::size_t, const Setting*>> set_by_scenario;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (node > 0 && entries[node] == entries[node - 1]) continue;
    const presets::Preset& preset = *nodes[node].preset;
    for (const Setting& setting : preset.settings) {
      if (!is_assumed(setting)) continue;
      if (is_set_in(entries[node], setting)) {
        set_by_scenario.emplace_back(node, &setting);
      } else {
        const std::size_t index = find_or_add(owner_of(preset, setting), setting);
        used.insert(index);
        holders_[index].insert(&preset);
      }
    }
  }
  for (const Setting& setting : presets::fabric_settings()) {
    if (!is_assumed(setting) || is_set_in(document->find("fabric"), setting)) continue;
    used.insert(find_or_add("fabric", setting));
  }

  for (const auto& [node, setting] : set_by_scenario) {
    const auto index = find(owner_of(*nodes[node].preset, *setting), *setting);
    if (!index || std::ranges::count(list_[*index].set_on, entries[node]->key) > 0) continue;
    list_[*index].set_on.push_back(entries[node]->key);
  }
  std::vector<bool>& flags = in_use_.emplace_back(list_.size());
  for (const std::size_t index : used) flags[index] = true;
}

// Cards of two kinds are compared in the same hosts, as long as their presets agree about those.
std::string Assumptions::owner_of(const presets::Preset& preset, const Setting& setting) const {
  const bool is_first = std::ranges::none_of(list_, [&](const Assumption& known) {
    return known.owner == "host" && known.name == setting.parameter;
  });
  const bool is_shared = belongs_to_host(setting) && (is_first || find("host", setting));
  return is_shared ? "host" : std::string{preset.name};
}

std::optional<std::size_t> Assumptions::find(const std::string& owner,
                                             const Setting& setting) const {
  const auto found = std::ranges::find_if(list_, [&](const Assumption& known) {
    return known.name == setting.parameter && known.owner == owner &&
           known.value == setting.value && known.low == setting.low && known.high == setting.high;
  });
  if (found == list_.end()) return std::nullopt;
  return found - list_.begin();
}

std::size_t Assumptions::find_or_add(const std::string& owner, const Setting& setting) {
  if (const std::optional<std::size_t> index = find(owner, setting)) return *index;
  list_.push_back({.owner = owner,
                   .name = std::string{setting.parameter},
                   .value = std::string{setting.value},
                   .low = std::string{setting.low},
                   .high = std::string{setting.high}});
  return list_.size() - 1;
}

// What one preset file alone assumes goes by that file's name.
std::string Assumptions::qualifier_of(std::size_t index) const {
  const auto found = holders_.find(index);
  if (found == holders_.end() || found->second.size() > 1) return list_[index].owner;
  const std::filesystem::path file = scenarios::file_of(**found->second.begin());
  return file.empty() ? list_[index].owner : file.filename().string();
}

// Files in different folders may have one name, and so need numbers too.
void Assumptions::choose_labels() {
  std::map<std::string, int> uses;
  for (std::size_t index = 0; index < list_.size(); ++index) {
    Assumption& assumption = list_[index];
    const bool is_unique = std::ranges::count(list_, assumption.name, &Assumption::name) == 1;
    assumption.label = is_unique ? assumption.name : qualifier_of(index) + "." + assumption.name;
    if (const int use = ++uses[assumption.label]; use > 1) {
      assumption.label += fmt::format("#{}", use);
    }
  }
}

bool Assumptions::reaches(std::size_t point, Shift shift) const {
  const Assumption& assumption = list_[shift.assumption];
  return in_use_[point][shift.assumption] && assumption.value_at(shift.end) != assumption.value;
}

scenarios::Scenario Assumptions::vary(std::size_t point, const Variant& variant) const {
  const auto values_for = [&](const Entry* section, std::span<const Setting> settings,
                              const auto& owner) {
    std::map<std::string_view, std::string_view> values;
    for (const Setting& setting : settings) {
      if (!is_assumed(setting) || is_set_in(section, setting)) continue;
      const auto shift =
          std::ranges::find(variant, find(owner(setting), setting).value(), &Shift::assumption);
      if (shift == variant.end()) continue;
      values[setting.parameter] = list_[shift->assumption].value_at(shift->end);
    }
    return values;
  };

  const scenarios::ValuePtr document = study_.document(point);
  const std::vector<const Entry*> entries = entries_of_nodes(*document);
  scenarios::Scenario scenario = study_.point(point);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    scenarios::NodeSpec& node = scenario.nodes[index];
    const auto owner = [&](const Setting& setting) { return owner_of(*node.preset, setting); };
    assign(node.config, values_for(entries[index], node.preset->settings, owner));
  }
  assign(scenario.fabric, values_for(document->find("fabric"), presets::fabric_settings(),
                                     [](const Setting&) { return "fabric"; }));
  scenario.expectations.clear();
  return scenario;
}

}  // namespace hcasim::tools
