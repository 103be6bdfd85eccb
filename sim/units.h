#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "sim/time.h"

// Quantities as people type and read them.
namespace hcasim::sim {

// The message names the text and what would have been accepted.
class BadValue : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Decimal, or hexadecimal after 0x. Underscores may group digits.
std::uint64_t parse_count(std::string_view text);
double parse_real(std::string_view text);
// "4096", "4k", "4 KiB". All prefixes are binary, so "4KB" is 4096 bytes too.
std::uint64_t parse_size(std::string_view text);
// "250ns", "1.5 us", "2ms", "1s". Only zero needs no unit.
Time parse_time(std::string_view text);
bool parse_flag(std::string_view text);

std::string format_size(std::uint64_t bytes);
std::string format_time(Time time);

std::string lower_case(std::string_view text);

}  // namespace hcasim::sim
