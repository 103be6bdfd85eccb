#include "tools/sweep/scenario_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/engine/load/preset_file.h"
#include "sim/units.h"
#include "tools/base/status.h"
#include "tools/baseline/guard.h"
#include "tools/installation/shipped.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

// An earlier run's --out folder may well have the name of the shipped scenario that it ran.
std::string none_beneath(const std::string& folder) {
  const bool hides_one = !is_scenario_name(folder) && is_shipped_scenario(folder);
  return fmt::format("no .yaml file is beneath {}{}", folder,
                     hides_one ? "; for the shipped scenario, say '" + folder + ".yaml'" : "");
}

std::vector<fs::path> scenarios_beneath(const fs::path& folder) {
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry{folder}; entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_scenario_name(entry->path()) && !entry->is_directory() &&
               !is_baseline_file(entry->path()) && !scenarios::is_preset_file(entry->path())) {
      found.push_back(entry->path());
    }
  }
  if (found.empty()) throw UsageError{none_beneath(folder.string())};
  std::ranges::sort(found);
  return found;
}

// The name less its extension, with a number after it if that is taken.
fs::path claim_folder(const fs::path& name, std::set<fs::path>& taken) {
  const bool stem_is_dots = name.stem() == "." || name.stem() == "..";
  const fs::path base = stem_is_dots ? name : name.parent_path() / name.stem();
  fs::path folder = base;
  for (int number = 2; !taken.insert(folder).second; ++number) {
    folder = fmt::format("{}-{}", base.string(), number);
  }
  return folder;
}

}  // namespace

bool is_scenario_name(const fs::path& path) {
  const std::string extension = sim::lower_case(path.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

std::vector<ScenarioFile> find_scenarios(const std::vector<std::string>& inputs) {
  std::vector<ScenarioFile> files;
  std::set<fs::path> taken;
  for (const std::string& name : inputs) {
    const fs::path input = resolve_scenario(name);
    if (is_baseline_file(input)) continue;  // as when a shell has expanded *.yaml
    std::error_code left_to_the_loader;
    if (!fs::is_directory(input, left_to_the_loader)) {
      files.push_back({input, claim_folder(input.filename(), taken)});
      continue;
    }
    for (const fs::path& path : scenarios_beneath(input)) {
      files.push_back({path, claim_folder(path.lexically_relative(input), taken)});
    }
  }
  if (files.empty()) {
    throw UsageError{inputs.front() + " is a baseline, not a scenario: it goes after --baseline"};
  }
  if (files.size() == 1) files.front().folder.clear();
  return files;
}

}  // namespace hcasim::tools
