#pragma once

#include <cstdint>
#include <string>

namespace hcasim::scenarios {

// Where something was written.
struct Location {
  std::string source;      // a file, or a command-line option
  std::uint32_t line = 0;  // from 1; 0 for the source as a whole
  std::uint32_t column = 0;
};

// "file:line:column", as editors and compilers spell it.
std::string to_string(const Location& location);

}  // namespace hcasim::scenarios
