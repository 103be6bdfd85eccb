#pragma once

#include "tools/report/outcome.h"
#include "tools/report/sensitivity.h"
#include "tools/sensitivity/assumptions.h"
#include "tools/sensitivity/trials.h"

namespace hcasim::tools {

// Shifts each assumption to each end of its range, and then tries the corners that those runs
// point to. What is run depends only on earlier results, and never on their order.
Sensitivity find_sensitivity(const Outcome& outcome, const Assumptions& assumptions,
                             const RunTrials& run);

}  // namespace hcasim::tools
