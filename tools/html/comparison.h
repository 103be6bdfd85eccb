#pragma once

#include "tools/html/sweep_view.h"

namespace hcasim::tools::html {

// For a scenario with `compare`, in sentences: which value is best at the quantity, where, and by
// how much. It is empty if no group can be ranked.
Html comparison(const SweepView& view, const Quantity& quantity);

// Where the best and the worst are furthest apart, and which parts of the breakdown make that gap.
Html widest_gap(const SweepView& view, const Quantity& quantity);

}  // namespace hcasim::tools::html
