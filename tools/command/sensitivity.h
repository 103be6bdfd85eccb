#pragma once

#include "tools/report/outcome.h"
#include "tools/sensitivity/sensitivity.h"

namespace hcasim::tools {

// Makes the runs of --sensitivity, `jobs` at a time, and shows their progress.
Sensitivity measure_sensitivity(const Outcome& outcome, unsigned jobs);

}  // namespace hcasim::tools
