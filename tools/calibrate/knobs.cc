#include "tools/calibrate/knobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/units.h"

namespace hcasim::tools::calibrate {
namespace {

enum class Moves { latency, bandwidth, both };

// The bounds are what such a part could be in any machine, in the parameters' own unit.
struct KnobRule {
  std::vector<std::string_view> parameters;
  std::string_view low;
  std::string_view high;
  Moves moves;
};

// The host comes first: machines differ more than cards of one kind do.
const std::vector<KnobRule>& knob_rules() {
  using enum Moves;
  static const std::vector<KnobRule> rules{
      {{"pcie_latency"}, "40ns", "1500ns", both},
      {{"memory_latency"}, "20ns", "1000ns", latency},
      {{"cpu_post_return", "cpu_post_call", "cpu_post_request"}, "2ns", "2000ns", both},
      {{"cpu_poll"}, "5ns", "2000ns", latency},
      {{"transmit_latency", "receive_latency"}, "4", "1000", latency},
      {{"completion_latency"}, "2", "400", latency},
      {{"packet_copy"}, "4", "400", latency},
      {{"inline_copy"}, "16", "2000", latency},
      {{"atomic_hold"}, "1", "500", both},
      {{"cpu_post_receive"}, "2ns", "1000ns", bandwidth},
      {{"requester_interval"}, "2", "400", bandwidth},
      {{"receive_interval"}, "2", "400", bandwidth},
      {{"transmit_gap"}, "1", "100", bandwidth},
      {{"send_gap"}, "1", "400", bandwidth},
      {{"read_gap"}, "1", "400", bandwidth},
      {{"pcie_link_layer"}, "1", "35", bandwidth},
  };
  return rules;
}

// Bounds are widened to hold the preset's own value.
std::optional<Quantity> find_quantity(const presets::Preset& preset, std::string_view parameter,
                                      std::string_view low, std::string_view high) {
  const auto setting = std::ranges::find(preset.settings, parameter, &presets::Setting::parameter);
  if (setting == preset.settings.end()) return std::nullopt;
  const bool is_time = low.ends_with("ns");
  const auto number = [&](std::string_view text) {
    return is_time ? 1000 * to_microseconds(sim::parse_time(text))
                   : static_cast<double>(sim::parse_count(text));
  };
  const double start = number(setting->value);
  return Quantity{parameter, is_time, start, std::min(number(low), start),
                  std::max(number(high), start)};
}

}  // namespace

double Quantity::nearest(double wanted) const { return std::clamp(std::round(wanted), low, high); }

std::string Quantity::spell(double wanted) const {
  return fmt::format("{:.10g}{}", nearest(wanted), is_time ? "ns" : "");
}

std::vector<Knob> knobs_of(const presets::Preset& preset) {
  std::vector<Knob> knobs;
  for (const KnobRule& rule : knob_rules()) {
    Knob knob{.moves_latency = rule.moves != Moves::bandwidth,
              .moves_bandwidth = rule.moves != Moves::latency};
    for (const std::string_view parameter : rule.parameters) {
      // A preset with a zero says that its card has no such cost.
      const auto quantity = find_quantity(preset, parameter, rule.low, rule.high);
      if (quantity && quantity->start > 0) knob.quantities.push_back(*quantity);
    }
    std::ranges::stable_sort(knob.quantities, std::greater{}, &Quantity::start);
    if (!knob.quantities.empty()) knobs.push_back(std::move(knob));
  }
  return knobs;
}

Quantity key_quantity(const presets::Preset& preset, std::string_view parameter) {
  return find_quantity(preset, parameter, "1", "20000").value();
}

}  // namespace hcasim::tools::calibrate
