#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hcasim::tools {

inline constexpr std::size_t page_width = 100;

// The columns that UTF-8 text takes on a terminal.
std::size_t width_of(std::string_view text);

// Cuts the end off text that is wider than `width`, and says so with dots.
std::string shorten(std::string_view text, std::size_t width);

// Breaks each line between words to fit the page, and ends each with "\n". What is carried over is
// indented as its line is, and by `hang` more. A word that is wider than the page stays whole.
std::string wrap(std::string_view text, std::size_t hang = 0);

}  // namespace hcasim::tools
