#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario_traffic.h"

namespace hcasim::scenarios {

class System;

// Streams writes, reads, sends or atomics between many nodes, QPs and regions, and verifies them.
PointResult run_traffic(System& system, const TrafficSettings& settings);

std::vector<std::string> traffic_metric_names();

}  // namespace hcasim::scenarios
