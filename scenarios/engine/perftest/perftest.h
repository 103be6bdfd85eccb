#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios {

class System;

// Does what perftest's ib_write_lat, ib_send_bw and the others do, on one RC connection, so that
// its figures compare with published ones. Unlike them, it also verifies the data.
PointResult run_perftest(System& system, const PerftestSettings& settings);

std::vector<std::string> perftest_metric_names(const PerftestSettings& settings);

}  // namespace hcasim::scenarios
