#include "tools/report/sweep_tables.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "tools/report/figures.h"

namespace hcasim::tools {
namespace {

using scenarios::find_metric;
using scenarios::Metrics;
using scenarios::PointResult;

// How a metric is compared with the reference's.
enum class Comparison { none, percent, both };

struct MetricColumn {
  std::string name;
  std::string heading;
  std::string unit;
  Comparison comparison = Comparison::percent;
  std::optional<int> decimals;
};

// What a workload's table shows. results.json has the rest.
std::vector<MetricColumn> headlines(const scenarios::Workload& workload) {
  if (std::holds_alternative<scenarios::IserSettings>(workload)) {
    return {{"latency_mean_us", "latency", "mean us", Comparison::both, 2},
            {"latency_p99_us", "p99", "us", Comparison::none, 2},
            {"iops", "IOPS", ""},
            {"initiator_cpu_us", "CPU", "us/IO", Comparison::none, 2},
            {"key_exposure_mean_us", "exposure", "mean us", Comparison::none, 2}};
  }
  if (std::holds_alternative<scenarios::PerftestSettings>(workload)) {
    return {{"latency_median_us", "latency", "median us", Comparison::both, 3},
            {"bandwidth_gbps", "bandwidth", "Gb/s", Comparison::percent, 2},
            {"message_rate_mops", "messages", "million/s", Comparison::none, 3}};
  }
  if (std::holds_alternative<scenarios::TrafficSettings>(workload)) {
    return {{"message_rate_mops", "messages", "million/s", Comparison::percent, 3},
            {"bandwidth_gbps", "bandwidth", "Gb/s", Comparison::none, 2},
            {"latency_median_us", "latency", "median us", Comparison::percent, 2},
            {"latency_p99_us", "p99", "us", Comparison::none, 2}};
  }
  return {};
}

// The names in one list of all the points, in their order.
std::vector<std::string> names_in(const Outcome& outcome, Metrics PointResult::*list) {
  std::vector<std::string> names;
  for (const PointResult& point : outcome.points) {
    for (const scenarios::Metric& metric : point.*list) {
      if (std::ranges::count(names, metric.name) == 0) names.push_back(metric.name);
    }
  }
  return names;
}

bool is_ever_above_zero(const Outcome& outcome, std::string_view name) {
  return std::ranges::any_of(outcome.points, [&](const PointResult& point) {
    return find_metric(point.metrics, name) > 0.0;
  });
}

// Breaks a name at its last underscore: "register_mean" over "us".
MetricColumn plain_column(const std::string& name) {
  const std::size_t split = name.rfind('_');
  const bool is_main = name.ends_with("_mean_us") || name == "simulated_us";
  return {name, name.substr(0, split), split == std::string::npos ? "" : name.substr(split + 1),
          is_main ? Comparison::percent : Comparison::none};
}

// A script has no headlines: its table has the means that it measured, and the counts.
std::vector<MetricColumn> choose_metrics(const Outcome& outcome) {
  const std::vector<std::string> names = names_in(outcome, &PointResult::metrics);
  std::vector<MetricColumn> columns = headlines(outcome.study.point(0).workload);
  const bool is_script = columns.empty();
  std::erase_if(columns, [&](const MetricColumn& column) {
    return std::ranges::count(names, column.name) == 0;
  });
  for (const std::string& name : names) {
    const bool is_percentile = name.ends_with("_p50_us") || name.ends_with("_p99_us");
    const bool wanted = is_script ? !is_percentile : name == "retransmits";
    if (wanted && is_ever_above_zero(outcome, name)) {
      columns.push_back(plain_column(name));
    }
  }
  return columns;
}

// The value, the difference and the change in percent. Those not wanted are empty.
std::array<std::string, 3> metric_cells(const MetricColumn& column, const PointResult& point,
                                        const PointResult* reference) {
  const std::optional<double> value = find_metric(point.metrics, column.name);
  if (!value) return {"-"};
  std::array<std::string, 3> cells{column.decimals ? format_decimal(*value, *column.decimals)
                                                   : format_metric(column.name, *value)};
  if (reference == nullptr || column.comparison == Comparison::none) return cells;
  if (const std::optional<double> base = find_metric(reference->metrics, column.name)) {
    if (column.comparison == Comparison::both) {
      cells[1] = format_difference(*value, *base, column.decimals.value_or(0));
    }
    cells[2] = format_change(*value, *base);
  }
  return cells;
}

// Long names go on two lines, or nine parts would not fit the page.
Column part_column(const std::string& name) {
  if (name == "registration") return {"regis-", Align::right, "tration"};
  if (name == "invalidation") return {"invali-", Align::right, "dation"};
  const MetricColumn column = plain_column(name);
  return {column.heading, Align::right, column.unit};
}

}  // namespace

SweepTables::SweepTables(const Outcome& outcome, std::vector<std::string> marks)
    : outcome_{outcome}, study_{outcome.study}, marks_{std::move(marks)}, labels_{study_} {}

// `cells_of` takes a point, and the reference to compare it with or null.
template <typename Cells>
std::string SweepTables::render(std::vector<Column> columns, const Cells& cells_of) const {
  columns.insert(columns.begin(), {labels_.row_heading(), Align::left});
  Table table{std::move(columns)};
  const std::size_t row_axis = labels_.row_axis();
  for (std::size_t first = 0; first < study_.size(); ++first) {
    if (study_.position(first, row_axis) != 0) continue;
    if (const std::string heading = labels_.group(first); !heading.empty()) {
      table.add_text("\n" + heading);
    }
    for (std::size_t row = 0; row < study_.axes()[row_axis].values.size(); ++row) {
      const std::size_t index = first + row * study_.stride(row_axis);
      const PointResult* reference =
          labels_.compares() && row > 0 ? &outcome_.points[first] : nullptr;
      std::vector<std::string> cells = cells_of(outcome_.points[index], reference);
      cells.insert(cells.begin(), labels_.row(index) + marks_[index]);
      table.add_row(std::move(cells));
    }
  }
  return table.render();
}

std::string SweepTables::metrics() const {
  const std::vector<MetricColumn> metrics = choose_metrics(outcome_);
  std::vector<Column> columns;
  for (const MetricColumn& metric : metrics) {
    columns.push_back({metric.heading, Align::right, metric.unit});
    columns.push_back({.heading = "change", .unit = "us", .follows_previous = true});
    columns.push_back({.heading = "change", .unit = "%", .follows_previous = true});
  }
  return render(std::move(columns), [&](const PointResult& point, const PointResult* reference) {
    std::vector<std::string> cells;
    for (const MetricColumn& metric : metrics) {
      std::ranges::move(metric_cells(metric, point, reference), std::back_inserter(cells));
    }
    return cells;
  });
}

std::string SweepTables::breakdown() const {
  const std::vector<std::string> parts = names_in(outcome_, &PointResult::breakdown_us);
  if (parts.empty()) return "";
  std::vector<Column> columns;
  std::ranges::transform(parts, std::back_inserter(columns), part_column);
  return render(std::move(columns),
                [&](const PointResult& point, const PointResult* /*reference*/) {
                  std::vector<std::string> cells;
                  for (const std::string& part : parts) {
                    const double value = find_metric(point.breakdown_us, part).value_or(0);
                    cells.push_back(value == 0 ? "-" : format_decimal(value, 2));
                  }
                  return cells;
                });
}

std::string SweepTables::reference() const {
  return labels_.compares() ? to_string(study_.value(0, labels_.row_axis())) : "";
}

std::vector<std::string> compared_metrics(const Outcome& outcome) {
  std::vector<std::string> names;
  for (const MetricColumn& column : choose_metrics(outcome)) {
    if (column.comparison != Comparison::none) names.push_back(column.name);
  }
  return names;
}

}  // namespace hcasim::tools
