#include <algorithm>
#include <limits>

#include "tools/html/chart.h"
#include "tools/html/sections.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

using scenarios::LatencyDistribution;

constexpr std::size_t most_distribution_groups = 6;
constexpr std::size_t most_distributions = 3;  // of a group: a script may measure many things
constexpr std::size_t longest_distribution_name = 40;

std::vector<std::string> distribution_names(const SweepView& view, std::size_t group) {
  std::vector<std::string> names;
  for (const Row& row : view.rows()) {
    for (const LatencyDistribution& each : view.point(group + row.offset).distributions) {
      if (std::ranges::count(names, each.name) == 0) names.push_back(each.name);
    }
  }
  return names;
}

Series cumulative_curve(const std::string& label, const Row& row,
                        const LatencyDistribution& distribution) {
  Series series{label, row.colour, row.marker};
  for (const scenarios::Quantile& quantile : distribution.quantiles) {
    series.data.push_back({quantile.latency_us, quantile.percent,
                           fmt::format("{}{}p{:g}: {} µs", label, label.empty() ? "" : ", ",
                                       quantile.percent, rounded(quantile.latency_us))});
  }
  return series;
}

Chart distribution_chart(const SweepView& view, std::size_t group, const std::string& name) {
  Chart chart{.kind = ChartKind::curves,
              .values = {.title = "Samples this fast or faster (%)", .most = 100},
              .has_legend = view.rows().size() > 1};
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (const Row& row : view.rows()) {
    for (const LatencyDistribution& each : view.point(group + row.offset).distributions) {
      if (each.name != name || each.quantiles.empty()) continue;
      chart.series.push_back(cumulative_curve(view.row_name(group, row), row, each));
      least = std::min(least, each.quantiles.front().latency_us);
      most = std::max(most, each.quantiles.back().latency_us);
    }
  }
  const std::string subject =
      name == "latency" ? "Latency" : "Time of " + shorten(name, longest_distribution_name);
  chart.caption = view.group_name(group).empty() ? subject : view.group_name(group);
  chart.keys = scale_for(subject + " (µs)", least, most);
  return chart;
}

}  // namespace

Html distributions(const SweepView& view) {
  Html figures;
  bool has_more = false;
  for (const std::size_t group : view.some_groups(most_distribution_groups)) {
    std::vector<std::string> names = distribution_names(view, group);
    has_more = has_more || names.size() > most_distributions;
    names.resize(std::min(names.size(), most_distributions));
    for (const std::string& name : names) figures += figure(distribution_chart(view, group, name));
  }
  if (figures.empty()) return {};
  Html remarks = markup(
      "Each curve runs from the fastest sample to the slowest. An upright one means that all took "
      "the same time, and a flat top is a tail.");
  if (has_more) remarks += markup(" Only the first {} measures are drawn.", most_distributions);
  return aside(remarks) + view.omissions(most_distribution_groups) +
         markup("<div class='charts pairs'>\n{}</div>\n", figures);
}

}  // namespace hcasim::tools::html
