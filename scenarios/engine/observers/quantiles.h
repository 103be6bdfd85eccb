#pragma once

#include <string>

#include "scenarios/engine/results.h"
#include "sim/statistics.h"

namespace hcasim::scenarios {

// Adds the distribution to the result as a table of quantiles, unless it has no samples.
void add_distribution(PointResult& result, std::string name, const sim::Distribution& latencies);

}  // namespace hcasim::scenarios
