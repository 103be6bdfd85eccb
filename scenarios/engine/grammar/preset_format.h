#pragma once

#include <string_view>

namespace hcasim::scenarios {

// The key that marks a preset file. Its value is the version of the format.
inline constexpr std::string_view preset_marker = "hcasim_preset";
inline constexpr unsigned preset_format = 1;

}  // namespace hcasim::scenarios
