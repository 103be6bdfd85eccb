#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver_shim/checker/finding.h"

namespace hcasim::scenarios {

struct Metric {
  std::string name;
  double value = 0;
  bool operator==(const Metric&) const = default;
};

// In the order in which reports show them.
using Metrics = std::vector<Metric>;

inline std::optional<double> find_metric(const Metrics& metrics, std::string_view name) {
  for (const Metric& metric : metrics) {
    if (metric.name == name) return metric.value;
  }
  return std::nullopt;
}

// A setting that the two ends agreed on the wire, which may not be what the scenario asked for.
struct Negotiated {
  std::string setting;
  std::string value;
  bool operator==(const Negotiated&) const = default;
};

// What one point of a scenario gave. It holds no wall-clock time and no absolute path.
struct PointResult {
  bool passed() const { return failures.empty(); }
  bool operator==(const PointResult&) const = default;

  // Each has a first line that stands alone, and may go on with lines indented by two spaces.
  std::vector<std::string> failures;
  // A run that failed part-way has the common metrics, but may lack the workload's.
  Metrics metrics;
  Metrics breakdown_us;  // empty unless the workload has a latency breakdown
  std::vector<Negotiated> negotiated;
  std::vector<std::string> notes;  // sentences for the reader, such as why a policy had no effect
  std::vector<checker::Finding> findings;
  std::vector<std::string> uncalibrated;  // the kinds of card whose timing rests on no measurement
};

}  // namespace hcasim::scenarios
