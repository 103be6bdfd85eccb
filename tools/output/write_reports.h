#pragma once

#include <filesystem>
#include <string_view>

#include "tools/report/outcome.h"
#include "tools/report/sheet.h"

// The files of --out. Each is replaced atomically. These functions throw std::system_error.
namespace hcasim::tools {

// For a scenario.
void write_reports(const std::filesystem::path& folder, const Outcome& outcome);
// For `exec` and `validate`, each of which has a results.json of its own.
void write_reports(const std::filesystem::path& folder, std::string_view json, const Sheet& sheet);

}  // namespace hcasim::tools
