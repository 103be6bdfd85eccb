#pragma once

#include <string>
#include <vector>

namespace hcasim::scenarios {

class System;

// A note for each fault of the fabric or a card whose turn never came. The set-up must have ended.
std::vector<std::string> describe_idle_faults(System& system);

}  // namespace hcasim::scenarios
