#pragma once

#include "tools/pool/point_pool.h"
#include "tools/report/sensitivity.h"
#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace hcasim::tools {

// Makes those runs of --sensitivity that the store lacks, and shows their progress.
Sensitivity measure_sensitivity(const Job& job, const Pool& pool, PointStore& store);

}  // namespace hcasim::tools
