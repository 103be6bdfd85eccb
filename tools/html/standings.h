#pragma once

#include <cstddef>
#include <vector>

#include "tools/html/sweep_view.h"

namespace hcasim::tools::html {

// How the values of the compared key rank in one group. They are known by their positions.
struct Standing {
  bool is_leader(std::size_t position) const;

  std::size_t group = 0;
  std::vector<double> values;
  std::vector<std::size_t> leaders;  // several if they differ by what reports show as 0.0%
};

// A group is left out if any of its points failed, or lacks the quantity.
std::vector<Standing> standings(const SweepView& view, const Quantity& quantity);

}  // namespace hcasim::tools::html
