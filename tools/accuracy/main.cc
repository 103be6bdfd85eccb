#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <exception>

#include "tools/accuracy/command.h"
#include "tools/pool/point_pool.h"

namespace hcasim::tools::accuracy {
namespace {

void add_options(CLI::App& app, Arguments& arguments) {
  app.add_option("rows", arguments.prefixes, "Only rows whose id starts with one of these")
      ->type_name("ID");
  app.add_option("--use", arguments.uses, "Only rows of this use: fit, check or direction")
      ->type_name("USE")
      ->allow_extra_args(false);
  app.add_option("--set", arguments.assignments,
                 "Set a parameter of every node, or a dotted path of every scenario")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--scenarios", arguments.scenarios, "Print the rows' scenarios, and run nothing");
  app.add_flag("--check", arguments.check,
               "Write nothing, and fail if an error has grown or the page is out of date")
      ->excludes("rows", "--use", "--set", "--scenarios");
  app.add_flag("--record", arguments.record, "Also make today's errors the ceilings")
      ->excludes("rows", "--use", "--set", "--scenarios", "--check");
  app.add_option("-j,--jobs", arguments.jobs, "Rows to run at once (default: one for each core)")
      ->check(CLI::Range(1, 512));
  app.add_option("--root", arguments.root, "The source tree (default: this folder)")
      ->type_name("DIR");
  app.footer(
      "With ID, --use or --set it prints the rows. Otherwise it writes docs/accuracy.md.\n"
      "Example: tools/accuracy/run S01 --use fit --set pcie_latency=200ns");
}

}  // namespace
}  // namespace hcasim::tools::accuracy

extern "C" int sc_main(int argc, char** argv) {
  using namespace hcasim::tools;
  accuracy::Arguments arguments{.root = ".", .jobs = available_cores()};
  CLI::App app{"Compare hcasim with published measurements", "tools/accuracy/run"};
  accuracy::add_options(app, arguments);
  try {
    app.parse(argc, argv);
    return static_cast<int>(accuracy_command(arguments));
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const std::exception& error) {
    fmt::print(stderr, "accuracy: {}\n", error.what());
    return static_cast<int>(ExitStatus::bad_input);
  }
}
