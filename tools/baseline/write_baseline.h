#pragma once

#include <string>

#include "tools/baseline/baseline.h"

namespace hcasim::tools::baseline {

enum class Syntax { yaml, json };

// One value a line, with no comments.
std::string baseline_text(const Baseline& baseline, Syntax syntax);

}  // namespace hcasim::tools::baseline
