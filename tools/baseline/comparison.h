#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/baseline/baseline.h"

namespace hcasim::tools::baseline {

// A figure that is not what the baseline has.
struct Change {
  std::string figure;
  std::optional<std::string> before;  // absent if the figure is new
  std::optional<std::string> after;   // absent if it has gone
  double allowance = 0;
  bool is_tolerated = false;
};

enum class Verdict { same, tolerated, moved, added, missing };

struct PointComparison {
  bool fails() const { return verdict != Verdict::same && verdict != Verdict::tolerated; }

  std::string label;
  Verdict verdict = Verdict::same;
  // The figures that went beyond their tolerance, then every stage that moved, the furthest first.
  std::vector<Change> changes;
};

struct Comparison {
  std::string scenario;
  std::vector<PointComparison> points;
};

// Either record may be one with no points, for a scenario that is new or has gone.
Comparison compare(const Record& before, const Record& after,
                   const std::vector<Tolerance>& tolerances);

}  // namespace hcasim::tools::baseline
