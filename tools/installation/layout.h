#pragma once

#include <filesystem>
#include <string_view>

// Where hcasim's own files are. All are found from the running program, with its links resolved,
// so an installation may be moved.
namespace hcasim::tools {

// A program or library that hcasim starts. One beside hcasim, as in a build tree, comes first.
// Otherwise this is where an installation has it, whether or not it is there.
std::filesystem::path helper_file(std::string_view name);

// A file or folder of share/hcasim, whether or not it is there.
std::filesystem::path data_file(std::string_view name);

}  // namespace hcasim::tools
