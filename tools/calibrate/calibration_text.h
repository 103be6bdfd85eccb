#pragma once

#include <string>

#include "tools/calibrate/calibration.h"

namespace hcasim::tools::calibrate {

// For the terminal.
std::string calibration_report(const Calibration& calibration);

// A preset file. It has every value, so that it means the same when a built-in preset changes.
std::string preset_text(const Calibration& calibration);

}  // namespace hcasim::tools::calibrate
