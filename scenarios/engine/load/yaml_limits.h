#pragma once

#include <string>
#include <string_view>

#include "scenarios/engine/load/error.h"

namespace hcasim::scenarios {

LoadError nested_too_deep(const Location& location);
LoadError too_many_values(const Location& location);

// yaml-cpp scans a whole [...] or {...} before it reports any of it, which for a file of nothing
// but brackets takes gigabytes. This throws first if those alone are past a limit.
void check_flow_limits(std::string_view text, const std::string& source);

}  // namespace hcasim::scenarios
