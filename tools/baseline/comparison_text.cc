#include "tools/baseline/comparison_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/figures.h"
#include "tools/report/table.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::baseline {
namespace {

constexpr std::size_t most_points_shown = 40;  // of one scenario
constexpr int most_decimals = 18;

// A change as people read it. What does not apply is empty.
struct ChangeText {
  std::string figure;
  std::string before;
  std::string after;
  std::string difference;
  std::string percent;
  std::string allowance;
};

// Enough for two digits of the difference, however small it is.
int decimals_to_show(double difference) {
  const double rounded_up = std::abs(difference) * 1.005;  // 0.00999 shows as 0.010
  const int first_digit = -static_cast<int>(std::floor(std::log10(rounded_up)));
  return std::clamp(first_digit + 1, 0, most_decimals);
}

std::string percent_text(double before, double after) {
  if (before == 0) return "";
  const double percent = 100 * (after - before) / std::abs(before);
  return std::abs(percent) < 0.1 ? fmt::format("{:+.2g}%", percent)
                                 : format_difference(percent, 0, 1) + "%";
}

ChangeText change_text(const Change& change) {
  const bool is_stage = change.figure.starts_with(stage_prefix);
  ChangeText text{is_stage ? "stage " + change.figure.substr(stage_prefix.size()) : change.figure,
                  change.before.value_or("absent"), change.after.value_or("absent")};
  const std::optional<double> before = number_in(text.before);
  const std::optional<double> after = number_in(text.after);
  if (!before || !after) return text;

  const bool are_whole = std::trunc(*before) == *before && std::trunc(*after) == *after;
  const int decimals = std::max(decimals_of(is_stage ? "_us" : change.figure),
                                are_whole ? 0 : decimals_to_show(*after - *before));
  text.before = format_decimal(*before, decimals);
  text.after = format_decimal(*after, decimals);
  text.difference = format_difference(*after, *before, decimals);
  text.percent = percent_text(*before, *after);
  if (change.allowance > 0) {
    text.allowance =
        format_decimal(change.allowance, std::max(decimals, decimals_to_show(change.allowance)));
  }
  return text;
}

std::string change_line(const Change& change) {
  const ChangeText text = change_text(change);
  std::string line = fmt::format("{}: {} -> {}", text.figure, text.before, text.after);
  if (!text.difference.empty()) line += ", " + text.difference;
  if (!text.percent.empty()) line += " (" + text.percent + ")";
  if (!text.allowance.empty()) line += ", allowed " + text.allowance;
  return line;
}

std::string_view word_for(Verdict verdict) {
  switch (verdict) {
    case Verdict::same: return "the same";
    case Verdict::tolerated: return "within tolerance";
    case Verdict::moved: return "moved";
    case Verdict::added: return "new";
    case Verdict::missing: return "missing";
  }
  return "";
}

void add_point(const PointComparison& point, Table& table) {
  table.add_text(fmt::format("  {}: {}", word_for(point.verdict), point.label));
  for (const Change& change : point.changes) {
    const ChangeText text = change_text(change);
    table.add_row({"  " + text.figure, text.before, text.after, text.difference, text.percent,
                   text.allowance});
  }
}

std::string scenario_text(const Comparison& comparison) {
  Table table{{{"", Align::left}, {"baseline"}, {"now"}, {"change"}, {"%"}, {"allowed"}}};
  std::size_t failing = 0;
  for (const PointComparison& point : comparison.points) {
    if (point.fails() && ++failing <= most_points_shown) add_point(point, table);
  }
  if (failing == 0) return "";
  if (failing > most_points_shown) {
    table.add_text(fmt::format("  ...and {} more", failing - most_points_shown));
  }
  return '\n' + wrap(comparison.scenario) + table.render();
}

}  // namespace

std::vector<std::string> drift_lines(const PointComparison& point) {
  if (point.verdict == Verdict::added) return {"new: the baseline lacks this point"};
  std::vector<std::string> lines;
  for (const Change& change : point.changes) lines.push_back(change_line(change));
  return lines;
}

std::string differences_text(const std::vector<Comparison>& comparisons) {
  std::string text;
  for (const Comparison& comparison : comparisons) text += scenario_text(comparison);
  return text;
}

std::string tally_text(const std::vector<Comparison>& comparisons) {
  std::map<Verdict, std::size_t> counts;
  for (const Comparison& comparison : comparisons) {
    for (const PointComparison& point : comparison.points) ++counts[point.verdict];
  }
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) {
    const std::string_view noun = !parts.empty() ? "" : count == 1 ? "point " : "points ";
    parts.push_back(fmt::format("{} {}{}", count, noun, word_for(verdict)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace hcasim::tools::baseline
