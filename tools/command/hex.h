#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace hcasim::tools {

// How a group of several bytes in a dump is to be read.
enum class WordOrder {
  guess,   // a number after "0x" is a debugger's; anything else is in the order of memory
  memory,  // as written, left to right
  little_endian,
};

// The bytes of a dump from a log, a debugger, xxd or hexdump -C. Throws UsageError.
std::vector<std::uint8_t> parse_hex_dump(std::string_view text, WordOrder order);

}  // namespace hcasim::tools
