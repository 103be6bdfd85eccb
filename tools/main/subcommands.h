#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "tools/base/status.h"

// Only this folder sees CLI11. To the rest, a subcommand is a struct of arguments and a function.
namespace hcasim::tools {

// What to do once the whole command line has been accepted.
using Action = std::function<ExitStatus()>;

// Each adds a subcommand, which sets `action` if it is the one chosen. A `program` is what followed
// the two dashes.
void add_run(CLI::App& app, Action& action);
void add_merge(CLI::App& app, Action& action);
void add_exec(CLI::App& app, Action& action, std::vector<std::string> program);
void add_vm(CLI::App& app, Action& action, std::vector<std::string> program);
void add_validate(CLI::App& app, Action& action);
void add_explain(CLI::App& app, Action& action);
void add_decode(CLI::App& app, Action& action);
void add_scenarios(CLI::App& app, Action& action);
void add_devices(CLI::App& app, Action& action);
void add_calibrate(CLI::App& app, Action& action);

}  // namespace hcasim::tools
