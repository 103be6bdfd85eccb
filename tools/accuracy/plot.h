#pragma once

#include <string>

#include "tools/accuracy/catalogue.h"

namespace hcasim::tools::accuracy {

// An SVG picture of simulated rows, whose colours suit a light page and a dark one. Throws
// std::runtime_error if a panel has nothing to show, or a row's `at` is not a number.
std::string draw(const Plot& plot, const Catalogue& catalogue);

}  // namespace hcasim::tools::accuracy
