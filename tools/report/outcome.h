#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/results.h"
#include "tools/report/sensitivity.h"

namespace hcasim::tools {

// How a scenario differs from a baseline, beyond the tolerances.
struct Drift {
  struct MissingPoint {
    std::string scenario;
    std::string label;
  };

  std::vector<std::vector<std::string>> points;  // for each point, a line for each difference
  // A run's first scenario also has the points of those that the run lacks altogether.
  std::vector<MissingPoint> missing;
};

// A scenario and what its points gave. Each report is a function from this to text.
struct Outcome {
  bool passed() const { return std::ranges::all_of(points, &scenarios::PointResult::passed); }

  scenarios::Study study;
  std::vector<scenarios::PointResult> points;
  std::optional<Sensitivity> sensitivity;  // only if it was asked for
  std::optional<Drift> drift;              // only if it was compared with a baseline
};

}  // namespace hcasim::tools
