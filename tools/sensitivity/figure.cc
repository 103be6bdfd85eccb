#include "tools/sensitivity/figure.h"

#include <algorithm>
#include <cmath>

#include "tools/report/sweep_tables.h"

namespace hcasim::tools {
namespace {

constexpr double tie_percent = 0.05;

std::optional<double> nominal_value(const Outcome& outcome, std::size_t point,
                                    const std::string& metric) {
  if (!outcome.points[point].passed()) return std::nullopt;
  return scenarios::find_metric(outcome.points[point].metrics, metric);
}

// `group` has the points that differ only in the compared key, the reference first.
void add_differences(const Outcome& outcome, const std::string& metric,
                     std::vector<std::size_t> group, std::vector<Figure>& figures) {
  const std::size_t reference = group.front();
  const auto value = [&](std::size_t point) { return nominal_value(outcome, point, metric); };
  std::erase_if(group, [&](std::size_t point) { return !value(point); });
  for (const std::size_t point : group) {
    if (point != reference && value(reference)) figures.push_back({metric, point, reference});
  }
  std::ranges::stable_sort(group, {}, value);
  for (std::size_t rank = 1; rank < group.size(); ++rank) {
    const auto [earlier, later] = std::minmax(group[rank - 1], group[rank]);
    if (earlier != reference) figures.push_back({metric, later, earlier});
  }
}

}  // namespace

int Reading::side() const {
  if (percent ? std::abs(*percent) < tie_percent : value == 0) return 0;
  return value < 0 ? -1 : 1;
}

void Figure::ask(Trials& trials, const Variant& variant) const {
  trials.ask(point, variant);
  if (reference) trials.ask(*reference, variant);
}

std::optional<Reading> Figure::read(const Trials& trials, const Variant& variant) const {
  const auto value_of = [&](std::size_t index) {
    const scenarios::Metrics* metrics = trials.metrics(index, variant);
    return metrics != nullptr ? scenarios::find_metric(*metrics, metric) : std::nullopt;
  };
  const std::optional<double> value = value_of(point);
  if (!value) return std::nullopt;
  if (!reference) return Reading{*value};
  const std::optional<double> base = value_of(*reference);
  if (!base) return std::nullopt;
  Reading reading{*value - *base};
  if (*base != 0) reading.percent = 100 * reading.value / *base;
  return reading;
}

std::vector<Figure> choose_figures(const Outcome& outcome) {
  const scenarios::Study& study = outcome.study;
  const std::optional<std::size_t> axis = study.compared_axis();
  const std::size_t rows = axis ? study.axes()[*axis].values.size() : 1;
  std::vector<Figure> figures;
  for (const std::string& metric : compared_metrics(outcome)) {
    for (std::size_t point = 0; point < study.size(); ++point) {
      if (rows == 1) {
        if (nominal_value(outcome, point, metric)) figures.push_back({metric, point});
      } else if (study.position(point, *axis) == 0) {
        std::vector<std::size_t> group;
        for (std::size_t row = 0; row < rows; ++row) {
          group.push_back(point + row * study.stride(*axis));
        }
        add_differences(outcome, metric, std::move(group), figures);
      }
    }
  }
  return figures;
}

}  // namespace hcasim::tools
