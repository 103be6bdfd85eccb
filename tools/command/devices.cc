#include "tools/command/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "models/presets/preset.h"
#include "scenarios/engine/load/error.h"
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
    const auto& setting =
        *std::ranges::find(settings, parameter.name, &presets::Setting::parameter);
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
  return fmt::format(
      "  Links: {}. At most: MTU {}, {} queue pairs of depth {}, {} SRQs of depth {}, {} keys, "
      "{} inline bytes, {} pages in a fast registration, {} in a message.",
      fmt::join(links, ", "), card.max_mtu, card.max_queue_pairs, card.max_queue_depth,
      card.max_srqs, card.max_srq_depth, card.max_keys, card.max_inline_bytes,
      card.max_fast_reg_pages, sim::format_size(card.max_message_bytes));
}

void print_device(const presets::Preset& preset) {
  presets::NodeConfig config;
  fmt::print(
      "{}: {}\n{}  Set a parameter on a node, or with --set nodes.NODE.PARAMETER=VALUE.\n\n{}\n",
      preset.name, preset.title, wrap(describe_limits(preset.abilities)),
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
  const presets::Preset* wanted = name ? presets::find_preset(*name) : nullptr;
  if (name && wanted == nullptr) throw UsageError{scenarios::no_such_device(*name)};
  for (const presets::Preset* preset : presets::all_presets()) {
    if (wanted == nullptr || preset == wanted) print_device(*preset);
  }
  print_fabric();
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
