#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hcasim::tools {

// The first line of a file that hcasim keeps for itself, such as "hcasim journal 1".
struct FileFormat {
  std::string line() const;
  // Whether a file's first line is of this kind. Throws UsageError if its version is newer.
  bool accepts(std::string_view first_line, const std::filesystem::path& file) const;

  std::string_view kind;
  unsigned version = 1;
};

}  // namespace hcasim::tools
