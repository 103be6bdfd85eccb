#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text that has been through terminals, mail and web pages.
namespace hcasim::tools::calibrate {

// A file's lines, in lower case, with one space between words, and without colour codes or the
// marks of quoting, Markdown and HTML.
std::vector<std::string> plain_lines(std::string_view bytes);

std::vector<std::string_view> words_of(std::string_view line);

inline bool mentions(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

// The number with which the text starts, as in "2048[b]".
std::optional<std::uint32_t> leading_count(std::string_view text);

// A number as it was printed, with a decimal point or a decimal comma.
struct Printed {
  double value = 0;
  int decimals = 0;
};
std::optional<Printed> read_printed(std::string_view word);

}  // namespace hcasim::tools::calibrate
