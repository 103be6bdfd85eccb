#pragma once

#include <string_view>
#include <vector>

// The words that the parsers of units.h know, in lower case.
namespace hcasim::sim {

std::vector<std::string_view> size_unit_words();  // one of them is empty
std::vector<std::string_view> time_unit_words();
std::vector<std::string_view> flag_words();

}  // namespace hcasim::sim
