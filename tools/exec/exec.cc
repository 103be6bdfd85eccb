#include "tools/exec/exec.h"

#include <fmt/format.h>

#include <filesystem>

#include "driver_shim/hosting/protocol.h"
#include "driver_shim/hosting/server.h"
#include "scenarios/engine/hosted_system.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/system_file.h"
#include "sim/bytes.h"
#include "tools/base/status.h"
#include "tools/exec/children.h"
#include "tools/exec/front.h"
#include "tools/exec/launcher.h"
#include "tools/exec/program_file.h"
#include "tools/exec/program_report.h"
#include "tools/exec/run_folder.h"
#include "tools/exec/session.h"
#include "tools/exec/status.h"
#include "tools/installation/shipped.h"
#include "tools/output/out_folder.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;
using scenarios::Scenario;

Scenario choose_system(const ExecArguments& arguments) {
  if (arguments.scenario) return scenarios::load_system(resolve_scenario(*arguments.scenario));
  const presets::Preset* preset = scenarios::find_device(arguments.device);
  if (preset == nullptr) throw UsageError{scenarios::no_such_device(arguments.device)};
  return scenarios::two_cards(*preset);
}

// What the simulator's process needs, all found and checked before it starts.
struct Plan {
  const ExecArguments& arguments;
  const Scenario& scenario;
  Command program;
  fs::path preload_library;
  fs::path folder;
};

scenarios::HostingOptions hosting_options(const Plan& plan, const ProgramReport& report) {
  return {.folder = plan.folder,
          .timed = plan.arguments.timed,
          .pcap = report.capture_path(),
          .check = !plan.arguments.no_check,
          .warn = tell_user,
          .explain = report.explainer()};
}

int simulate(const Plan& plan, const Heritage& heritage, int signal_pipe) {
  ProgramReport report{plan.arguments.report};
  scenarios::HostedSystem system{plan.scenario, hosting_options(plan, report)};
  system.server().on_step([&] { report.print_new(system.findings()); });
  auto variables = system.server().environment();
  if (plan.arguments.store_order) variables[hosting::protocol::order_variable] = "1";
  const Launcher launcher{heritage, plan.preload_library, std::move(variables)};
  const Verdict verdict =
      run_session(system.server(), launcher, plan.program, plan.arguments.server, signal_pipe);

  scenarios::PointResult result = report.collect([&] { return system.finish(); });
  if (verdict.failure) result.failures.push_back(*verdict.failure);
  if (verdict.server_failure) result.notes.push_back(*verdict.server_failure);
  if (verdict.was_killed) name_unfinished_calls(system.server().unfinished_calls(), result);
  return report.conclude(plan.arguments.program.front(), std::move(result), verdict.status);
}

int run_program(const ExecArguments& arguments, const Scenario& scenario) {
  const Command program{find_hostable_program(arguments.program.front()), arguments.program};
  const fs::path preload_library = find_preload_library();
  const Heritage heritage = Heritage::of_this_process();

  // From here a signal is passed on, and cannot end this process with its folder left behind.
  Front front;
  const RunFolder folder;
  const Plan plan{arguments, scenario, program, folder.loadable(preload_library), folder.path()};
  return front.run([&](int signal_pipe) {
    const int status = status_of([&] { return simulate(plan, heritage, signal_pipe); });
    kill_descendants();
    folder.remove();
    return status;
  });
}

}  // namespace

int exec_command(const ExecArguments& arguments) {
  if (arguments.server && arguments.server->empty()) throw UsageError{"--server needs a command"};
  check_allowed_rules(arguments.report);
  const Scenario scenario = choose_system(arguments);
  if (arguments.report.out) prepare_out_folder(*arguments.report.out);
  return status_of([&] { return run_program(arguments, scenario); });
}

}  // namespace hcasim::tools
