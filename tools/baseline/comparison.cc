#include "tools/baseline/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/report/figures.h"

namespace hcasim::tools::baseline {
namespace {

// What the stages add up to.
const std::string mean_latency = "latency_mean_us";

// 1.1 - 1.0 is a little over 0.1 in binary, and a tolerance of 0.1 is meant to allow it.
constexpr double rounding_margin = 1 + 1e-9;

std::optional<std::string> text_of(const Figures& figures, const std::string& name) {
  const auto found = std::ranges::find(figures, name, &NamedText::name);
  return found == figures.end() ? std::nullopt : std::optional{found->text};
}

// Infinite unless the two are numbers, or the same text.
double distance_of(const Change& change) {
  if (change.before == change.after) return 0;
  const std::optional<double> before = number_in(change.before.value_or(""));
  const std::optional<double> after = number_in(change.after.value_or(""));
  return before && after ? std::abs(*after - *before) : std::numeric_limits<double>::infinity();
}

// Latency cannot move unless a stage does, so a stage with no tolerance shares the latency's.
double allowance_for(const std::string& name, const Figures& stored,
                     const std::vector<Tolerance>& tolerances) {
  if (const Tolerance* own = tolerance_for(tolerances, name)) {
    const std::optional<double> value = number_in(text_of(stored, name).value_or(""));
    return value ? own->allowance(*value) : 0;
  }
  return name.starts_with(stage_prefix) ? allowance_for(mean_latency, stored, tolerances) : 0;
}

std::vector<Change> changes_between(const Figures& before, const Figures& after,
                                    const std::vector<Tolerance>& tolerances) {
  std::vector<Change> changes;
  for (const NamedText& figure : before) {
    Change change{figure.name, figure.text, text_of(after, figure.name)};
    const double distance = distance_of(change);
    if (distance == 0) continue;
    change.allowance = allowance_for(figure.name, before, tolerances);
    change.is_tolerated = std::isfinite(distance) && distance <= change.allowance * rounding_margin;
    changes.push_back(std::move(change));
  }
  for (const NamedText& figure : after) {
    if (!text_of(before, figure.name)) changes.push_back({figure.name, std::nullopt, figure.text});
  }
  return changes;
}

PointComparison compare_point(const std::string& label, std::vector<Change> changes) {
  if (changes.empty()) return {label, Verdict::same};
  if (std::ranges::all_of(changes, &Change::is_tolerated)) return {label, Verdict::tolerated};
  const auto is_metric = [](const Change& each) { return !each.figure.starts_with(stage_prefix); };
  std::erase_if(changes, [&](const Change& each) { return each.is_tolerated && is_metric(each); });
  const auto stages = std::stable_partition(changes.begin(), changes.end(), is_metric);
  std::stable_sort(stages, changes.end(), [](const Change& left, const Change& right) {
    return distance_of(left) > distance_of(right);
  });
  return {label, Verdict::moved, std::move(changes)};
}

}  // namespace

Comparison compare(const Record& before, const Record& after,
                   const std::vector<Tolerance>& tolerances) {
  Comparison comparison{after.points.empty() ? before.name : after.name};
  for (const auto& [label, figures] : after.points) {
    const auto stored = before.points.find(label);
    comparison.points.push_back(
        stored == before.points.end()
            ? PointComparison{label, Verdict::added}
            : compare_point(label, changes_between(stored->second, figures, tolerances)));
  }
  for (const auto& [label, figures] : before.points) {
    if (!after.points.contains(label)) comparison.points.push_back({label, Verdict::missing});
  }
  return comparison;
}

}  // namespace hcasim::tools::baseline
