#pragma once

#include <string>

#include "tools/report/outcome.h"

namespace hcasim::tools {

// The text of results.json, which docs/command.md describes.
std::string results_json(const Outcome& outcome);

}  // namespace hcasim::tools
