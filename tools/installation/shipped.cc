#include "tools/installation/shipped.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/study.h"
#include "tools/installation/layout.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view where_to_look = "; 'hcasim scenarios' lists them";

fs::path shipped_folder() { return data_file("scenarios"); }

fs::path shipped_file(const std::string& name) { return shipped_folder() / (name + ".yaml"); }

// In order, and without .yaml. A program that was copied away from its installation has none.
std::vector<std::string> shipped_names() {
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator{shipped_folder(), absent}) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() == ".yaml" && !name.starts_with('.')) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string without_yaml(fs::path name) {
  return name.extension() == ".yaml" ? name.replace_extension() : name;
}

// A broken link or a file that cannot be reached is still the user's own.
bool is_absent(const fs::path& path) {
  std::error_code shown_by_the_type;
  return fs::symlink_status(path, shown_by_the_type).type() == fs::file_type::not_found;
}

// "; did you mean 'x'?", if a shipped name is near.
std::optional<std::string> near_miss(const std::string& name) {
  const std::vector<std::string> names = shipped_names();
  const std::string suggestion = scenarios::suggest(name, {names.begin(), names.end()});
  if (!suggestion.ends_with('?')) return std::nullopt;
  return suggestion;
}

std::string none_shipped() {
  return fmt::format("the shipped scenarios are missing from {}", shipped_folder().string());
}

std::string not_shipped(const std::string& name) {
  if (shipped_names().empty()) return none_shipped();
  return "no shipped scenario has that name" +
         near_miss(without_yaml(name)).value_or(std::string{where_to_look});
}

void list_shipped(const std::vector<std::string>& names) {
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size();
  for (const std::string& name : names) {
    fmt::print("{:{}}  {}\n", name, width, scenarios::load_study(shipped_file(name)).name());
  }
  fmt::print("\nThey are in {}\nRun one with: hcasim run NAME\n", shipped_folder().string());
}

}  // namespace

bool is_shipped_scenario(const std::string& name) {
  return std::ranges::binary_search(shipped_names(), without_yaml(name));
}

fs::path resolve_scenario(const std::string& input) {
  fs::path path = input;
  if (input.empty() || !is_absent(path)) return path;
  const std::string name = without_yaml(path.filename());
  const std::string missing = fmt::format("{}: cannot read: No such file or directory", input);

  if (path.has_parent_path()) {
    if (!is_shipped_scenario(name)) return path;
    throw UsageError{fmt::format("{}; for the shipped scenario, say '{}'", missing, name)};
  }
  if (!is_absent(name + ".yaml")) return name + ".yaml";
  if (is_shipped_scenario(name)) return shipped_file(name);
  if (path.has_extension() && !near_miss(path.stem())) return path;
  throw UsageError{fmt::format("{}, and {}", missing, not_shipped(path.stem()))};
}

ExitStatus scenarios_command(const ScenariosArguments& arguments) {
  const std::vector<std::string> names = shipped_names();
  if (names.empty()) throw UsageError{none_shipped()};
  if (arguments.folder_only) {
    fmt::print("{}\n", shipped_folder().string());
  } else if (!arguments.name) {
    list_shipped(names);
  } else if (is_shipped_scenario(*arguments.name)) {
    fmt::print("{}\n", shipped_file(without_yaml(*arguments.name)).string());
  } else {
    throw UsageError{
        fmt::format("{}: {}", scenarios::quote(*arguments.name), not_shipped(*arguments.name))};
  }
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
