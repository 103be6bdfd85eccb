#pragma once

#include <filesystem>

namespace hcasim::tools {

// Makes a folder for results, and removes an earlier run's captures from it. Call it first, so that
// a long run does not end with nowhere to write. Throws UsageError or std::system_error.
void prepare_out_folder(const std::filesystem::path& folder);

// Makes the point's own folder, and names the capture in it.
std::filesystem::path capture_file(const std::filesystem::path& folder, std::size_t point);

}  // namespace hcasim::tools
