#include <fmt/format.h>

#include "scenarios/engine/load/error.h"
#include "tools/exec/exec.h"
#include "tools/main/common_options.h"
#include "tools/main/subcommands.h"
#include "tools/validate/validate.h"
#include "tools/vm/vm.h"

namespace hcasim::tools {
namespace {

void check_program(const CLI::App& command, const std::vector<std::string>& program) {
  if (const std::vector<std::string> rest = command.remaining(); !rest.empty()) {
    throw UsageError{fmt::format("{} has no option {}; the program goes after -- (see --help)",
                                 command.get_name(), scenarios::quote(rest.front()))};
  }
  if (program.empty())
    throw UsageError{command.get_name() + " needs a program, after -- (see --help)"};
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  CLI::Option* out = command.add_option("--out", options.out, reports_help)->type_name("DIR");
  command.add_flag("--pcap", options.pcap, "Capture packets in DIR/point-0/wire.pcap")->needs(out);
  command.add_flag("-q,--quiet", options.quiet,
                   "Do not print refused keys, idle faults or findings");
  command.add_flag("--strict", options.strict, "Fail if the provider breaks a rule");
  command.add_option("--allow", options.allow, "Accept findings of this rule; may be repeated")
      ->type_name("RULE")
      ->allow_extra_args(false)
      ->delimiter(',');
}

void add_guest_options(CLI::App& vm, VmArguments& arguments) {
  CLI::Option* kernel =
      vm.add_option("--kernel", arguments.kernel, "A bzImage to boot (default: Debian's)")
          ->type_name("IMAGE");
  CLI::Option* modules = vm.add_option("--modules", arguments.modules,
                                       "That kernel's modules, or some to replace; may be repeated")
                             ->type_name("DIR")
                             ->allow_extra_args(false);
  kernel->needs(modules);
  vm.add_option("--append", arguments.append, "Add to the kernel's command line")
      ->type_name("TEXT")
      ->allow_extra_args(false);
  vm.add_flag("--no-drivers", arguments.no_drivers, "Leave it to the command to load the drivers");
  vm.add_option("--memory", arguments.memory, "The guest's RAM (default: 1GiB)")->type_name("SIZE");
  vm.add_option("--timeout", arguments.timeout,
                "End a guest that runs this long; 0 for no limit (default: 10m)")
      ->type_name("TIME");
  vm.add_flag("--console", arguments.console, "Print the kernel's messages as they come");
}

}  // namespace

void add_exec(CLI::App& app, Action& action, std::vector<std::string> program) {
  const auto arguments = std::make_shared<ExecArguments>(ExecArguments{std::move(program)});
  CLI::App* exec = app.add_subcommand("exec", "Run a verbs program on simulated cards");
  exec->prefix_command();
  CLI::Option* device = exec->add_option("--device", arguments->device,
                                         "The two cards' kind, or preset file (default: connectx3)")
                            ->type_name("NAME");
  exec->add_option("--scenario", arguments->scenario,
                   "Take nodes, fabric and faults from a file, or a shipped scenario")
      ->type_name("FILE")
      ->excludes(device);
  exec->add_flag("--timed", arguments->timed, "Make the program's clocks show simulated time");
  exec->add_option("--server", arguments->server,
                   "Start this shell command first, and the program once it listens")
      ->type_name("COMMAND");
  add_report_options(*exec, arguments->report);
  exec->add_flag("--store-order", arguments->store_order,
                 "Also check the order of the provider's stores, which is slower");
  exec->add_flag("--no-check", arguments->no_check,
                 "Turn the checker off: faster, with no findings")
      ->excludes("--strict", "--allow", "--store-order");
  exec->footer(
      "The options are followed by: -- PROGRAM [ARG...]\n"
      "Exit status: the program's, 1 if only --strict fails, or 125 if hcasim itself failed.\n"
      "Example: hcasim exec --server 'ib_write_lat -d mlx4_0' -- ib_write_lat -d mlx4_1 127.0.0.1");
  exec->callback([arguments, exec, &action] {
    check_program(*exec, arguments->program);
    action = [arguments] { return ExitStatus{exec_command(*arguments)}; };
  });
}

void add_vm(CLI::App& app, Action& action, std::vector<std::string> program) {
  const auto arguments = std::make_shared<VmArguments>();
  arguments->program = std::move(program);
  CLI::App* vm = app.add_subcommand("vm", "Run a command under Linux's own drivers, in QEMU");
  vm->prefix_command();
  add_guest_options(*vm, *arguments);
  add_report_options(*vm, arguments->report);
  vm->get_option("--quiet")->description("Do not print notes, refused keys or findings");
  vm->get_option("--strict")->description("Fail if the kernel warns, or a driver breaks a rule");
  vm->footer(
      "The options are followed by: -- COMMAND [ARG...]\n"
      "The guest has two ConnectX-3 cards. It checks function, not time.\n"
      "Exit status: the command's, 1 if only --strict fails, 124 at the time limit, or 125 if the\n"
      "guest or hcasim itself failed.\n"
      "Example: hcasim vm -- ibv_devinfo");
  vm->callback([arguments, vm, &action] {
    check_program(*vm, arguments->program);
    action = [arguments] { return ExitStatus{vm_command(*arguments)}; };
  });
}

void add_validate(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<ValidateArguments>();
  CLI::App* validate = app.add_subcommand("validate", "Test a libibverbs provider on a card");
  validate->add_option("--device", arguments->device, "The card")->type_name("NAME")->required();
  validate->add_option("--libdir", arguments->libdir, "Take rdma-core, or a provider, from here")
      ->type_name("DIR");
  validate->add_option("--allow", arguments->allow, "Accept a rule's findings, in one case or all")
      ->type_name("RULE[:CASE]")
      ->allow_extra_args(false);
  validate->add_option("--case", arguments->cases, "Run only this case; it may end in *")
      ->type_name("CASE")
      ->allow_extra_args(false);
  validate->add_option("--seed", arguments->seed, "Draw other random mixes")->type_name("N");
  validate->add_option("--out", arguments->out, reports_help)->type_name("DIR");
  add_jobs_option(*validate, arguments->jobs, "Cases");
  validate->footer("Example: hcasim validate --device tavor --libdir rdma-core/build/lib");
  on_choice(*validate, action, validate_command, arguments);
}

}  // namespace hcasim::tools
