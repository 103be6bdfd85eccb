#pragma once

#include <string>

#include "tools/baseline/baseline.h"

namespace hcasim::tools::baseline {

// Whether a document says that it is a baseline, of any format.
bool is_baseline(const scenarios::Value& document);

// Takes a baseline, or the results.json of a run. Throws LoadError.
Baseline read_baseline(const scenarios::Value& document);

}  // namespace hcasim::tools::baseline
