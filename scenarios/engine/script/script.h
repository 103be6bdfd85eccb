#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario_script.h"

namespace hcasim::scenarios {

class System;

// Makes the script's objects, connects its QPs, and runs its steps as one thread.
PointResult run_script(System& system, const Script& script);

// What its `measure` steps give.
std::vector<std::string> script_metric_names(const Script& script);

}  // namespace hcasim::scenarios
