#include "tools/html/quantity.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "tools/report/figures.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_headlines = 3;
constexpr std::size_t longest_measure = 40;

struct Wording {
  std::string_view key;
  std::string_view name;
  std::string_view unit = "µs";
  bool more_is_better = false;
};

constexpr std::array<Wording, 13> known_metrics{{
    {"latency_mean_us", "mean latency"},
    {"latency_median_us", "median latency"},
    {"latency_p50_us", "median latency"},
    {"latency_p99_us", "p99 latency"},
    {"iops", "throughput", "IOPS", true},
    {"bandwidth_gbps", "bandwidth", "Gb/s", true},
    {"message_rate_mops", "message rate", "million/s", true},
    {"initiator_cpu_us", "initiator CPU", "µs per I/O"},
    {"key_exposure_mean_us", "mean key exposure"},
    {"simulated_us", "simulated time"},
    {"qp_cache_misses", "QP cache misses", ""},
    {"mpt_cache_misses", "MPT cache misses", ""},
    {"mtt_cache_misses", "MTT cache misses", ""},
}};

// What follows the name of a script's `measure`.
constexpr std::array<Wording, 3> measure_suffixes{
    {{"_mean_us", "mean"}, {"_p50_us", "median"}, {"_p99_us", "p99"}}};

std::vector<std::string> headline_names(const scenarios::Metrics& metrics) {
  if (find_metric(metrics, "iops")) return {"latency_mean_us", "iops"};
  std::vector<std::string> names;
  for (const char* name : {"latency_median_us", "bandwidth_gbps", "message_rate_mops"}) {
    if (find_metric(metrics, name)) names.emplace_back(name);
  }
  if (!names.empty()) return names;
  for (const scenarios::Metric& metric : metrics) {
    if (metric.name.ends_with("_mean_us")) names.push_back(metric.name);
  }
  return names;
}

}  // namespace

Quantity Quantity::of(const std::string& metric) {
  for (const Wording& known : known_metrics) {
    if (known.key == metric) {
      return {metric, std::string{known.name}, known.unit, known.more_is_better};
    }
  }
  for (const Wording& suffix : measure_suffixes) {
    if (!metric.ends_with(suffix.key)) continue;
    const std::string measure = metric.substr(0, metric.size() - suffix.key.size());
    return {metric, std::string{suffix.name} + " time of " + shorten(measure, longest_measure),
            suffix.unit};
  }
  std::string name = shorten(metric, longest_measure);
  std::ranges::replace(name, '_', ' ');
  std::ranges::replace(name, '.', ' ');
  return {metric, name};
}

std::string Quantity::title() const {
  std::string text = name;
  if (!text.starts_with("p99")) {
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  }
  return text;
}

std::string Quantity::axis_title() const {
  return unit.empty() ? title() : title() + " (" + std::string{unit} + ")";
}

std::string Quantity::amount(double value) const {
  return unit.empty() ? format_decimal(value, 0) : rounded(value) + " " + std::string{unit};
}

std::string rounded(double value) {
  const double size = std::abs(value);
  return format_decimal(value, size >= 1000 ? 0 : size >= 1 ? 2 : 3);
}

std::vector<Quantity> headline_quantities(const std::vector<scenarios::PointResult>& points) {
  std::vector<Quantity> quantities;
  for (const scenarios::PointResult& point : points) {
    for (const std::string& name : headline_names(point.metrics)) {
      const bool is_new = std::ranges::count(quantities, name, &Quantity::metric) == 0;
      if (is_new && quantities.size() < most_headlines) quantities.push_back(Quantity::of(name));
    }
  }
  if (quantities.empty()) quantities.push_back(Quantity::of("simulated_us"));
  return quantities;
}

}  // namespace hcasim::tools::html
