#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/report/outcome.h"

namespace hcasim::tools {

// One scenario's results, for a page of 100 columns.
std::string terminal_report(const Outcome& outcome);

// The last lines of a run of several scenarios. `failed` has the files of those that failed.
std::string terminal_summary(std::size_t scenarios, const std::vector<std::string>& failed);

}  // namespace hcasim::tools
