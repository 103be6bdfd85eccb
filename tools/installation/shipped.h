#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tools/base/status.h"

// The scenarios that come with hcasim.
namespace hcasim::tools {

// What a scenario on the command line stands for: the first that exists of `input` itself and, if
// it has no folder in it, `input`.yaml and the shipped scenario of that name.
// Throws UsageError if there is none and a shipped one may have been meant. Any other missing file
// is left for the loader to report.
std::filesystem::path resolve_scenario(const std::string& input);

// Whether `name`, with or without .yaml, is that of a shipped scenario.
bool is_shipped_scenario(const std::string& name);

struct ScenariosArguments {
  std::optional<std::string> name;
  bool folder_only = false;
};

// `hcasim scenarios [NAME | --dir]`. Throws UsageError or LoadError.
ExitStatus scenarios_command(const ScenariosArguments& arguments);

}  // namespace hcasim::tools
