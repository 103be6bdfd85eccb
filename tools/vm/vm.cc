#include "tools/vm/vm.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "driver_shim/hosting/qemu/bridge.h"
#include "scenarios/engine/guest_system.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/system_file.h"
#include "sim/units.h"
#include "tools/base/status.h"
#include "tools/exec/front.h"
#include "tools/exec/run_folder.h"
#include "tools/exec/status.h"
#include "tools/output/out_folder.h"
#include "tools/vm/child_watch.h"
#include "tools/vm/console_report.h"
#include "tools/vm/guest_run.h"
#include "tools/vm/preparation.h"
#include "tools/vm/report.h"
#include "tools/vm/tsc_rate.h"

namespace hcasim::tools::vm {
namespace {

constexpr std::uint64_t least_memory_mib = 256;
constexpr std::uint64_t most_memory_mib = 65536;

// What the simulator's process needs, all checked before it starts.
struct Plan {
  const VmArguments& arguments;
  std::optional<WallTime> limit;
  Machine machine;
};

std::uint64_t parse_memory_mib(const std::string& text) {
  try {
    const std::uint64_t size = sim::parse_size(text) / MiB;
    if (size >= least_memory_mib && size <= most_memory_mib) return size;
  } catch (const sim::BadValue&) {  // The message below says more.
  }
  throw UsageError{fmt::format("--memory: {} is not a size from {}MiB to {}GiB",
                               scenarios::quote(text), least_memory_mib, most_memory_mib / 1024)};
}

void check_names(const VmArguments& arguments) {
  if (arguments.kernel && arguments.kernel->empty())
    throw UsageError{"--kernel needs a file's name"};
  for (const std::string& folder : arguments.modules) {
    if (folder.empty()) throw UsageError{"--modules needs a folder's name"};
  }
}

// Otherwise a socket could take the number of one, and be mistaken for it.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) checked(open("/dev/null", O_RDWR), "cannot open /dev/null");
  }
}

GuestEnd run_guest(const Plan& plan, const Origin& origin, hosting::qemu::Bridge& bridge,
                   ConsoleReport& console) {
  Machine machine = plan.machine;
  machine.card_arguments = bridge.arguments();
  machine.card_descriptors = bridge.descriptors();
  const GuestHandlers handlers{
      .on_console_line = [&](std::string_view line) { console.take(line); },
      .on_end = [&] { bridge.stop(); }};
  const GuestRun run{bridge.io(), origin, machine, plan.limit, handlers};
  bridge.on_started();
  try {
    bridge.run();
  } catch (const std::exception& error) {
    return {GuestEnd::Cause::failure, raw(ExecStatus::own_failure), error.what()};
  }
  return run.end();
}

int simulate(const Plan& plan, const Origin& origin) {
  const scenarios::Scenario scenario = scenarios::two_cards(*scenarios::find_device("connectx3"));
  CardReport cards{plan.arguments};
  scenarios::GuestSystem system{scenario, cards.system_options()};
  cards.watch(system, scenario);
  ConsoleReport console{plan.arguments};
  if (!plan.arguments.report.quiet) tell_user(function_not_time);
  const GuestEnd end = console.conclude(run_guest(plan, origin, system.bridge(), console));
  return cards.conclude(system, end, console.warnings());
}

int prepare_and_simulate(Plan plan) {
  plan.machine.qemu = find_qemu();
  plan.machine.tsc_khz = measure_tsc_khz();
  const Heritage heritage = Heritage::of_this_process();

  // From here a signal is passed on, and cannot end this process with its folder left behind.
  Front front{Front::Keys::passed_on};
  const RunFolder folder;
  const Preparation preparation{plan.arguments, folder.path()};
  plan.machine.kernel = preparation.kernel();
  plan.machine.initramfs = preparation.initramfs();
  return front.run([&](int signal_pipe) {
    const Origin origin{heritage, signal_pipe};
    const int status = status_of([&] {
      const int failure = preparation.run(origin);
      return failure != 0 ? failure : simulate(plan, origin);
    });
    kill_descendants();
    preparation.tidy();
    folder.remove();
    return status;
  });
}

}  // namespace
}  // namespace hcasim::tools::vm

namespace hcasim::tools {

int vm_command(const VmArguments& arguments) {
  vm::fill_closed_streams();
  vm::check_names(arguments);
  check_allowed_rules(arguments.report);
  vm::Plan plan{arguments, parse_time_limit("--timeout", arguments.timeout), {}};
  plan.machine.memory_mib = vm::parse_memory_mib(arguments.memory);
  plan.machine.kernel_arguments = arguments.append;
  if (arguments.report.out) prepare_out_folder(*arguments.report.out);
  return status_of([&] { return vm::prepare_and_simulate(plan); });
}

}  // namespace hcasim::tools
