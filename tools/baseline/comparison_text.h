#pragma once

#include <string>
#include <vector>

#include "tools/baseline/comparison.h"

namespace hcasim::tools::baseline {

// A line for each difference, for junit.xml. There are none unless the point fails.
std::vector<std::string> drift_lines(const PointComparison& point);

// For the terminal: a table for each scenario that differs.
std::string differences_text(const std::vector<Comparison>& comparisons);
// "2 moved, 1 missing, 40 the same"
std::string tally_text(const std::vector<Comparison>& comparisons);

}  // namespace hcasim::tools::baseline
