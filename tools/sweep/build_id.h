#pragma once

#include <string>

namespace hcasim::tools {

// The same for every copy of this program, and for no other program.
std::string identify_build();

}  // namespace hcasim::tools
