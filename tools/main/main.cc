#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "scenarios/engine/load/error.h"
#include "sim/bytes.h"
#include "tools/base/printable.h"
#include "tools/installation/shipped.h"
#include "tools/main/subcommands.h"
#include "tools/sweep/scenario_files.h"

namespace hcasim::tools {
namespace {

// Cuts off a command's program and its arguments, which must reach it exactly as they are.
std::vector<std::string> take_program(std::string_view command, int& argc, char** argv) {
  if (argc < 2 || argv[1] != command) return {};
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view{"--"});
  if (dashes == end) return {};
  argc = static_cast<int>(dashes - argv);
  return {dashes + 1, end};
}

// CLI11 would only say that a subcommand is required.
void check_subcommand(const CLI::App& app, std::string_view word) {
  scenarios::Words known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(known, word) > 0) return;
  const bool is_scenario = is_scenario_name(word) || is_shipped_scenario(std::string{word});
  throw UsageError{fmt::format(
      "unknown command {}{}", scenarios::quote(word),
      is_scenario ? "; to run a scenario, put 'run' before it" : scenarios::suggest(word, known))};
}

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app{"hcasim: a cycle-accurate simulator of RDMA adapters", "hcasim"};
  app.set_version_flag("--version", "hcasim " HCASIM_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  Action action;
  add_run(app, action);
  add_merge(app, action);
  add_exec(app, action, take_program("exec", argc, argv));
  add_vm(app, action, take_program("vm", argc, argv));
  add_validate(app, action);
  add_explain(app, action);
  add_decode(app, action);
  add_scenarios(app, action);
  add_devices(app, action);
  add_calibrate(app, action);
  app.footer("Exit status: 0 passed; 1 an expectation failed; 2 bad usage or input.");

  if (argc > 1) check_subcommand(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::passed;
  } catch (const CLI::ParseError& error) {
    throw UsageError{fmt::format("{} (see --help)", error.what())};
  }
  if (action) return action();
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace
}  // namespace hcasim::tools

extern "C" int sc_main(int argc, char** argv) {
  using hcasim::tools::ExitStatus;
  try {
    const ExitStatus status = hcasim::tools::dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error{"cannot write to standard output"};
    }
    return hcasim::raw(status);
  } catch (const std::exception& error) {
    fmt::print(stderr, "hcasim: {}\n", hcasim::tools::printable(error.what()));
    return hcasim::raw(ExitStatus::bad_input);
  }
}
