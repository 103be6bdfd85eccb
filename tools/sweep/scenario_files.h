#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hcasim::tools {

struct ScenarioFile {
  std::filesystem::path path;
  std::filesystem::path folder;  // for its results, relative to --out; no other file has the same
};

bool is_scenario_name(const std::filesystem::path& path);

// Each file or shipped scenario that is named, and the YAML files beneath each folder in the order
// of their names. Throws UsageError for a folder with none, and as resolve_scenario does.
std::vector<ScenarioFile> find_scenarios(const std::vector<std::string>& inputs);

}  // namespace hcasim::tools
