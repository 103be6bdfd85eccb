#pragma once

#include <string>

#include "scenarios/engine/load/study.h"
#include "tools/report/sensitivity.h"

namespace hcasim::tools {

// What --sensitivity found, for a page of 100 columns.
std::string sensitivity_text(const scenarios::Study& study, const Sensitivity& sensitivity);

}  // namespace hcasim::tools
