#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/load/override.h"
#include "tools/accuracy/catalogue.h"

namespace hcasim::tools::accuracy {

// A change whose path has no dot is a parameter of every node.
using Changes = std::vector<scenarios::Override>;

// The scenario as one line of YAML, which `hcasim run` accepts.
std::string scenario_text(const Experiment& experiment, const Changes& changes);

// Runs each distinct scenario once, and fills in the catalogue's simulated values. Throws LoadError
// if a scenario is bad, and std::runtime_error, naming the row, if a run fails.
void simulate(Catalogue& catalogue, const Changes& changes, unsigned jobs);

}  // namespace hcasim::tools::accuracy
