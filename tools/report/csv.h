#pragma once

#include <string>

#include "tools/report/sheet.h"

namespace hcasim::tools {

// The text of results.csv, which docs/regression.md describes.
std::string results_csv(const Sheet& sheet);

}  // namespace hcasim::tools
