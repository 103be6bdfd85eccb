#include "models/presets/preset.h"

#include <algorithm>
#include <array>

#include "sim/invariant.h"
#include "sim/units.h"

namespace hcasim::presets {
namespace {

template <typename Config>
Config configure(std::span<const Setting> settings) {
  Config config;
  for (const Parameter& parameter : parameters_of(config)) {
    const auto setting = std::ranges::find(settings, parameter.name, &Setting::parameter);
    if (setting == settings.end() && parameter.optional) continue;
    invariant(setting != settings.end(), "a preset sets every parameter");
    parameter.set(setting->value);
  }
  return config;
}

}  // namespace

sim::Names<Origin> names(Origin /*tag*/) {
  using enum Origin;
  static constexpr auto table = std::to_array<sim::Name<Origin>>({
      {published, "published"},
      {fitted, "fitted"},
      {assumed, "assumed"},
  });
  return table;
}

NodeConfig Preset::config() const { return configure<NodeConfig>(settings); }

std::span<const Preset* const> all_presets() {
  static const std::array presets{&connectx3(), &tavor(), &arbel(), &x722()};
  return presets;
}

const Preset* find_preset(std::string_view name) {
  const auto presets = all_presets();
  const auto found = std::ranges::find(presets, sim::lower_case(name), &Preset::name);
  return found == presets.end() ? nullptr : *found;
}

std::span<const Setting> fabric_settings() {
  static constexpr std::array settings{
      assumed("cable_delay", "10ns", "5ns", "150ns", "two metres of copper"),
      published("switch_latency", "200ns", "Mellanox SX6036, in the Demikernel paper, section 7.1"),
      assumed("port_buffer", "32KiB", "16KiB", "128KiB"),
  };
  return settings;
}

fabric::Config default_fabric() { return configure<fabric::Config>(fabric_settings()); }

}  // namespace hcasim::presets
