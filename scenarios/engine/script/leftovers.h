#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/script/objects.h"

namespace hcasim::scenarios {

// Takes the completions and events that no step took, and gives a note for each queue that held
// an error and each node that had events.
std::vector<std::string> describe_leftovers(ScriptObjects& objects);

}  // namespace hcasim::scenarios
