#include "tools/calibrate/key_costs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "scenarios/engine/load/error.h"
#include "tools/calibrate/paste.h"

namespace hcasim::tools::calibrate {
namespace {

constexpr std::string_view key_costs_title = "hcasim key costs, format ";
constexpr std::uint32_t key_costs_format = 1;

struct KeyFigure {
  std::string_view label;
  std::string_view operation;
  std::string_view parameter;
};

constexpr auto key_figures = std::to_array<KeyFigure>({
    {"bind_ns", "bind", "bind"},
    {"local_invalidate_ns", "local invalidate", "invalidate"},
    {"remote_invalidate_ns", "remote invalidate", "invalidate"},
});

bool is_key_costs_title(std::string_view line, const scenarios::Location& location) {
  const std::size_t at = line.find(key_costs_title);
  if (at == std::string_view::npos) return false;
  const auto format = leading_count(line.substr(at + key_costs_title.size()));
  if (format > key_costs_format) {
    throw scenarios::LoadError{
        location,
        fmt::format("format {} is newer than this hcasim, which reads format {}: upgrade it",
                    *format, key_costs_format)};
  }
  return format.has_value();
}

void read_key_figure(std::string_view line, const scenarios::Location& location,
                     const presets::Preset& card, Readings& readings) {
  const std::vector<std::string_view> words = words_of(line);
  for (const KeyFigure& figure : key_figures) {
    const auto label = std::ranges::find(words, figure.label);
    if (label == words.end() || words.front().starts_with('#')) continue;
    const auto cost = label + 1 == words.end() ? std::nullopt : read_printed(label[1]);
    if (!cost || cost->value <= 0) {
      readings.remark(location,
                      fmt::format("{} is left out: it is not a time above zero", figure.label));
    } else if (std::ranges::count(card.settings, figure.parameter, &presets::Setting::parameter) ==
               0) {
      readings.remark(location, fmt::format("{} is left out: the {} has no such operation",
                                            figure.label, card.name));
    } else {
      readings.key_costs.push_back({location, figure.operation, figure.parameter, cost->value});
    }
  }
}

}  // namespace

bool read_key_costs(std::span<const std::string> lines, const std::string& source,
                    const presets::Preset& card, Readings& readings) {
  bool in_report = false;
  for (std::uint32_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (!in_report && !mentions(line, key_costs_title)) continue;
    const scenarios::Location location{source, index + 1, 1};
    if (is_key_costs_title(line, location)) in_report = true;
    if (!in_report) continue;
    if (line.starts_with("# warning: ")) readings.remark(location, line.substr(2));
    read_key_figure(line, location, card, readings);
  }
  return in_report;
}

}  // namespace hcasim::tools::calibrate
