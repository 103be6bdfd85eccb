#include <algorithm>

#include "tools/html/chart.h"
#include "tools/html/palette.h"
#include "tools/html/sections.h"
#include "tools/report/figures.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_breakdowns = 8;

double total_of(const scenarios::Metrics& parts) {
  double total = 0;
  for (const scenarios::Metric& part : parts) total += part.value;
  return total;
}

Chart breakdown_chart(const SweepView& view, std::size_t group,
                      const std::vector<std::string>& parts) {
  const std::string name = view.group_name(group);
  Chart chart{.kind = ChartKind::stacks,
              .caption = name.empty() ? "Mean latency, by part" : name,
              .values = {"Mean latency (µs)"},
              .has_legend = false};
  for (const std::string& part : parts) chart.series.push_back({part, part_colour(part)});
  for (const Row& row : view.rows()) {
    const scenarios::Metrics& found = view.point(group + row.offset).breakdown_us;
    const auto category = static_cast<double>(chart.categories.size());
    chart.categories.push_back(view.row_name(group, row));
    for (Series& series : chart.series) {
      const double value = find_metric(found, series.label).value_or(0);
      if (value <= 0) continue;
      series.data.push_back(
          {category, value,
           fmt::format("{}: {} µs, {:.1f}% of {} µs", series.label, rounded(value),
                       100 * value / total_of(found), rounded(total_of(found)))});
    }
  }
  return chart;
}

// The same figures, for print and for differences too small to see.
Html breakdown_rows(const SweepView& view, std::size_t group,
                    const std::vector<std::string>& parts) {
  Html rows;
  for (const Row& row : view.rows()) {
    const scenarios::Metrics& found = view.point(group + row.offset).breakdown_us;
    if (found.empty()) continue;
    Html cells;
    for (const std::string& part : parts) {
      const double value = find_metric(found, part).value_or(0);
      cells += markup("<td class='number'>{}</td>", value == 0 ? "-" : format_decimal(value, 2));
    }
    rows +=
        markup("<tr class='{}'><td>{}</td><td>{}</td>{}<td class='number'><b>{}</b></td></tr>\n",
               rows.empty() ? "opens" : "", rows.empty() ? view.group_name(group) : "",
               view.row_name(group, row), cells, format_decimal(total_of(found), 2));
  }
  return rows;
}

}  // namespace

Html breakdown(const SweepView& view) {
  const std::vector<std::string> parts = view.parts();
  Html figures;
  Html rows;
  for (const std::size_t group : view.some_groups(most_breakdowns)) {
    figures += figure(breakdown_chart(view, group, parts));
    rows += breakdown_rows(view, group, parts);
  }
  if (figures.empty()) return {};
  Html headings = markup("<td></td><td></td>");
  for (const std::string& part : parts) {
    headings += markup("<th class='number'>{}<small>µs</small></th>", part);
  }
  headings += markup("<th class='number'>Sum<small>µs</small></th>");
  return aside(markup("The parts lie on the I/O's critical path, and add up to its mean latency. "
                      "Work that overlaps the path is not counted.")) +
         view.omissions(most_breakdowns) + part_legend(parts) +
         markup("<div class='charts pairs'>\n{}</div>\n", figures) + table(headings, rows);
}

}  // namespace hcasim::tools::html
