#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/results.h"
#include "tools/sensitivity/sensitivity.h"

namespace hcasim::tools {

// A scenario and what its points gave. Each report is a function from this to text.
struct Outcome {
  bool passed() const { return std::ranges::all_of(points, &scenarios::PointResult::passed); }

  scenarios::Study study;
  std::vector<scenarios::PointResult> points;
  std::optional<Sensitivity> sensitivity;  // only if it was asked for
};

}  // namespace hcasim::tools
