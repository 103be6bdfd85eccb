#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tools/html/markup.h"

// Colours that readers with any common colour blindness can tell apart.
namespace hcasim::tools::html {

// How many policies, or other values of one key, can be told apart.
inline constexpr std::size_t series_colours = 8;

std::string_view series_colour(std::size_t index);
// The marker of that series, as Chart.js names it, so that colour is not the only sign.
std::string_view series_marker(std::size_t index);
// Of a key of the breakdown.
std::string_view part_colour(std::string_view part);

Html swatch(std::string_view colour);
// Each part's colour and name, with its meaning as a tooltip.
Html part_legend(const std::vector<std::string>& parts);

}  // namespace hcasim::tools::html
