#pragma once

#include <cstddef>
#include <filesystem>

#include "scenarios/engine/run_point.h"
#include "tools/sweep/records.h"

// A point's captures and traces. `folder` is its scenario's, and `point` counts within that.
namespace hcasim::tools {

// Simulates the point, with the files that the recipe asks for. They appear only once they are
// whole. Throws FatalPointError if one cannot be written.
scenarios::PointResult run_with_files(const scenarios::Scenario& scenario,
                                      scenarios::RunOptions options, const Recipe& recipe,
                                      const std::filesystem::path& folder, std::size_t point);

// Of those that the recipe asks for, and that are there.
FileSizes measure_point_files(const Recipe& recipe, const std::filesystem::path& folder,
                              std::size_t point);

// Throws std::system_error or Interrupted.
void copy_point_files(const FileSizes& files, const std::filesystem::path& from_folder,
                      const std::filesystem::path& to_folder, std::size_t point);

}  // namespace hcasim::tools
