#pragma once

#include <string>

#include "tools/report/outcome.h"

namespace hcasim::tools {

inline constexpr int results_format = 1;

// The text of results.json, which docs/command.md describes.
std::string results_json(const Outcome& outcome);
// The same for `hcasim exec`, whose one point is the program.
std::string program_results_json(const std::string& name, const scenarios::PointResult& point,
                                 int exit_status, const std::vector<std::string>& allowed_rules);

}  // namespace hcasim::tools
