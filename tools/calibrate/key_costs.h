#pragma once

#include <span>
#include <string>

#include "tools/calibrate/readings.h"

namespace hcasim::tools::calibrate {

// Adds the figures of hcasim-key-costs, and gives false if the lines hold no report of it. They are
// plain_lines(). Throws LoadError if the report's format is newer than this program.
bool read_key_costs(std::span<const std::string> lines, const std::string& source,
                    const presets::Preset& card, Readings& readings);

}  // namespace hcasim::tools::calibrate
