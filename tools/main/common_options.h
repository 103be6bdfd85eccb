#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>
#include <string_view>

#include "tools/main/subcommands.h"

namespace hcasim::tools {

inline constexpr const char* reports_help =
    "Write results.json and the other reports in this folder";

// `things` begins the option's help, as "Points" does. `jobs` must outlive the parse.
void add_jobs_option(CLI::App& command, std::optional<unsigned>& jobs, std::string_view things);

// If `command` is the one chosen, the action is to call `function` with the arguments.
template <typename Arguments>
void on_choice(CLI::App& command, Action& action, ExitStatus (*function)(const Arguments&),
               const std::shared_ptr<Arguments>& arguments) {
  command.callback([function, arguments, &action] {
    action = [function, arguments] { return function(*arguments); };
  });
}

}  // namespace hcasim::tools
