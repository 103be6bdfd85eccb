#pragma once

#include <cstdint>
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

// One stretch of an I/O's critical path.
struct LadderSpan {
  std::uint32_t side = 0;  // in Ladder::sides
  std::string lane;        // "cpu", "pcie", "card" or "wire"; on the wire, the side is the sender
  std::string label;       // what was being done, such as "doorbell"
  std::string part;        // its key in the breakdown
  double begin_us = 0;     // from the I/O's submission
  double end_us = 0;
  bool operator==(const LadderSpan&) const = default;
};

// One I/O whose latency is close to the median. Its spans are in order of time, and cover that
// latency with no gap and no overlap.
struct Ladder {
  std::vector<std::string> sides;  // "initiator" and "target"
  std::vector<LadderSpan> spans;
  bool operator==(const Ladder&) const = default;
};

struct Quantile {
  double percent = 0;  // of the samples took this long or less; 0 is the fastest
  double latency_us = 0;
  bool operator==(const Quantile&) const = default;
};

struct LatencyDistribution {
  std::string name;  // "latency", or that of a script's `measure`
  std::uint64_t samples = 0;
  std::vector<Quantile> quantiles;  // rising, from 0 to 100 percent
  bool operator==(const LatencyDistribution&) const = default;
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
  Ladder ladder;                          // empty unless there is a breakdown
  std::vector<LatencyDistribution> distributions;
};

}  // namespace hcasim::scenarios
