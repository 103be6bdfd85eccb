#include "tools/calibrate/calibration_text.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "scenarios/engine/load/preset_file.h"
#include "sim/units.h"
#include "tools/report/figures.h"
#include "tools/report/table.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::calibrate {
namespace {

using sim::name_of;

bool used_fabric(const Calibration& calibration) {
  return std::ranges::any_of(calibration.residuals,
                             [](const Residual& row) { return row.size > 0; });
}

std::string describe_surroundings(const Surroundings& known) {
  Table table{{{"perftest does not print", Align::left},
               {"taken as", Align::left},
               {"which is", Align::left},
               {"to state it", Align::left}}};
  const auto add = [&](std::string what, std::string_view value, Evidence evidence,
                       std::string option) {
    if (evidence == Evidence::stated) option.clear();
    table.add_row(
        {std::move(what), std::string{value}, std::string{name_of(evidence)}, std::move(option)});
  };
  add("the link", name_of(known.link), known.link_evidence, "--link");
  add("the slot", known.slot, known.slot_evidence, "--pcie");
  add("the topology", name_of(known.topology), known.topology_evidence, "--topology");
  const bool ambiguous =
      known.link_evidence == Evidence::inferred && known.slot_evidence == Evidence::inferred;
  return table.render() +
         (ambiguous ? "  The slot limits the bandwidth, so the link may be a faster one.\n" : "");
}

std::string describe_fitted_values(const Calibration& calibration) {
  if (calibration.values.empty()) return "  These rows identify no parameter.\n";
  Table table{{{"parameter", Align::left}, {"before"}, {"after"}}};
  for (const FittedValue& value : calibration.values) {
    const auto old = std::ranges::find(calibration.base->settings, value.parameter,
                                       &presets::Setting::parameter);
    table.add_row({std::string{value.parameter}, std::string{old->value}, value.value});
  }
  return table.render();
}

std::string summarise_errors(const std::vector<Residual>& residuals,
                             double (Residual::*error)() const) {
  double total = 0;
  double worst = 0;
  for (const Residual& residual : residuals) {
    const double percent = 100 * std::abs((residual.*error)());
    total += percent;
    worst = std::max(worst, percent);
  }
  return fmt::format("mean {:.1f}%, worst {:.1f}%", total / static_cast<double>(residuals.size()),
                     worst);
}

std::string short_place(const scenarios::Location& location) {
  const std::string name = std::filesystem::path{location.source}.filename().string();
  return fmt::format("{}:{}", shorten(name, 20), location.line);
}

std::string describe_residuals(const std::vector<Residual>& residuals) {
  Table table{{{"test", Align::left},
               {"size"},
               {"measured"},
               {"model"},
               {"unit", Align::left},
               {"error", Align::right, "before"},
               {"error", Align::right, "after"},
               {"from", Align::left}}};
  for (const Residual& row : residuals) {
    table.add_row({std::string{row.test}, row.size > 0 ? sim::format_size(row.size) : "",
                   format_decimal(row.measured, 2), format_decimal(row.after, 2),
                   std::string{row.unit}, format_change(row.before, row.measured),
                   format_change(row.after, row.measured), short_place(row.location)});
  }
  return fmt::format("{}\nError before: {}. After: {}.\n", table.render(),
                     summarise_errors(residuals, &Residual::error_before),
                     summarise_errors(residuals, &Residual::error_after));
}

std::string yaml_quoted(std::string_view text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << std::string{text};
  return emitter.c_str();
}

std::string setting_line(const presets::Setting& setting) {
  std::string line = fmt::format("  {}: {{value: {}, origin: {}", setting.parameter, setting.value,
                                 name_of(setting.origin));
  if (!setting.low.empty()) line += fmt::format(", range: [{}, {}]", setting.low, setting.high);
  if (!setting.basis.empty()) line += ", basis: " + yaml_quoted(setting.basis);
  return line + "}\n";
}

std::string parameters_section(const Calibration& calibration) {
  std::string text = "parameters:\n  # From this calibration.\n";
  for (const FittedValue& value : calibration.values) {
    text += setting_line(presets::fitted(value.parameter, value.value, value.basis));
  }
  text += "\n  # From the preset that it started with.\n";
  for (const presets::Setting& setting : calibration.base->settings) {
    if (std::ranges::count(calibration.values, setting.parameter, &FittedValue::parameter) == 0) {
      text += setting_line(setting);
    }
  }
  return text;
}

std::string residuals_section(const std::vector<Residual>& residuals) {
  std::string text = "residuals:\n";
  for (const Residual& row : residuals) {
    text +=
        fmt::format("  - {{test: {}, {}measured: {:.4g}, model: {:.4g}, unit: {}, error: {}}}\n",
                    row.test, row.size > 0 ? fmt::format("size: {}, ", row.size) : "", row.measured,
                    row.after, row.unit, format_change(row.after, row.measured));
  }
  return text;
}

}  // namespace

std::string calibration_report(const Calibration& calibration) {
  std::string text;
  if (used_fabric(calibration)) text += describe_surroundings(calibration.surroundings) + "\n";
  text += describe_fitted_values(calibration) + "\n" + describe_residuals(calibration.residuals);
  for (const std::string& warning : calibration.warnings) text += wrap("Warning: " + warning, 2);
  return text;
}

std::string preset_text(const Calibration& calibration) {
  std::string text = fmt::format(
      "# Written by hcasim calibrate. Name this file as the 'device' of a node.\n# Error: {}.\n"
      "{}: {}\nbase: {}\n\n",
      summarise_errors(calibration.residuals, &Residual::error_after), scenarios::preset_marker,
      scenarios::preset_format, calibration.base->name);
  if (used_fabric(calibration)) {
    text += fmt::format(
        "# The fabric is no part of a preset: to have this one, give it in the scenario.\n"
        "measured_on: {{link: {}, topology: {}}}\n\n",
        name_of(calibration.surroundings.link), name_of(calibration.surroundings.topology));
  }
  return text + parameters_section(calibration) + "\n" + residuals_section(calibration.residuals);
}

}  // namespace hcasim::tools::calibrate
