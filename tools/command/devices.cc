#include "tools/command/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "models/presets/preset.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/preset_file.h"
#include "sim/units.h"
#include "tools/report/table.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

std::string range_of(const presets::Setting& setting) {
  return setting.low.empty() ? "" : fmt::format("{} to {}", setting.low, setting.high);
}

std::string parameter_table(const std::vector<presets::Parameter>& parameters,
                            std::span<const presets::Setting> settings) {
  Table table{{{"parameter", Align::left},
               {"value", Align::right},
               {"unit", Align::left},
               {"origin", Align::left},
               {"plausible range", Align::left}}};
  for (const presets::Parameter& parameter : parameters) {
    const auto found = std::ranges::find(settings, parameter.name, &presets::Setting::parameter);
    if (found == settings.end()) continue;
    const presets::Setting& setting = *found;
    table.add_row({parameter.name, std::string{setting.value}, std::string{parameter.unit},
                   std::string{sim::name_of(setting.origin)}, range_of(setting)});
    const std::string basis =
        setting.basis.empty() ? "" : fmt::format(" Basis: {}.", setting.basis);
    table.add_text(
        fmt::format("      {}. Allowed: {}.{}", parameter.meaning, parameter.allowed, basis));
  }
  return table.render();
}

std::string describe_limits(const presets::Abilities& card) {
  std::vector<std::string_view> links;
  for (const fabric::LinkKind link : card.links) links.push_back(sim::name_of(link));
  std::vector<std::string> limits;
  if (!card.is_iwarp()) limits.push_back(fmt::format("MTU {}", card.max_mtu));
  limits.push_back(
      fmt::format("{} queue pairs of depth {}", card.max_queue_pairs, card.max_queue_depth));
  if (card.max_srqs > 0) {
    limits.push_back(fmt::format("{} SRQs of depth {}", card.max_srqs, card.max_srq_depth));
  }
  limits.push_back(fmt::format("{} keys, {} inline bytes", card.max_keys, card.max_inline_bytes));
  if (card.memory_extensions) {
    limits.push_back(fmt::format("{} pages in a fast registration", card.max_fast_reg_pages));
  }
  return fmt::format("  Links: {}. At most: {}, {} in a message.", fmt::join(links, ", "),
                     fmt::join(limits, ", "), sim::format_size(card.max_message_bytes));
}

std::string describe_features(const presets::Abilities& card) {
  std::vector<std::string_view> features;
  if (card.immediates) features.emplace_back("immediate data");
  if (card.atomics) features.emplace_back("atomics");
  if (card.windows) features.emplace_back("windows");
  if (card.memory_extensions) features.emplace_back("fast registration and invalidation");
  if (card.read_with_invalidate) features.emplace_back("read-with-invalidate");
  if (card.fmr) features.emplace_back("FMR");
  return fmt::format("  Has: {}.", fmt::join(features, ", "));
}

void print_device(const presets::Preset& preset) {
  presets::NodeConfig config;
  fmt::print(
      "{}: {}{}\n{}{}  Set a parameter on a node, or with --set "
      "nodes.NODE.PARAMETER=VALUE.\n\n{}\n",
      preset.name, preset.title, preset.uncalibrated ? ", uncalibrated" : "",
      wrap(describe_limits(preset.abilities)), wrap(describe_features(preset.abilities)),
      parameter_table(presets::parameters_of(config), preset.settings));
}

void print_fabric() {
  fabric::Config config;
  fmt::print(
      "The fabric\n  Set a parameter in 'fabric', or with --set fabric.PARAMETER=VALUE.\n\n{}",
      parameter_table(presets::parameters_of(config), presets::fabric_settings()));
}

}  // namespace

ExitStatus devices_command(const std::optional<std::string>& name) {
  const presets::Preset* wanted = name ? scenarios::find_device(*name) : nullptr;
  if (name && wanted == nullptr) throw UsageError{scenarios::no_such_device(*name)};
  if (wanted != nullptr) {
    print_device(*wanted);
  } else {
    for (const presets::Preset* preset : presets::all_presets()) print_device(*preset);
  }
  print_fabric();
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
