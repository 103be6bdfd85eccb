#pragma once

#include <string>

#include "scenarios/engine/load/value.h"

namespace hcasim::scenarios {

// Whether places have a line and a column. A command-line option is too short to need them.
enum class Positions { kept, dropped };

// Parses decoded text that holds one document, or none. Throws LoadError.
ValuePtr parse_yaml(const std::string& text, const std::string& source,
                    Positions positions = Positions::kept);

}  // namespace hcasim::scenarios
