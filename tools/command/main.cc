#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>

#include "scenarios/engine/load/error.h"
#include "sim/bytes.h"
#include "sim/units.h"
#include "tools/calibrate/calibrate.h"
#include "tools/command/devices.h"
#include "tools/command/run.h"
#include "tools/command/scenario_files.h"
#include "tools/exec/exec.h"
#include "tools/installation/shipped.h"
#include "tools/report/printable.h"
#include "tools/sweep/merge.h"
#include "tools/validate/reference.h"
#include "tools/validate/validate.h"
#include "tools/vm/vm.h"

// Only this file sees CLI11. Each subcommand is a struct of arguments and a function.
namespace hcasim::tools {
namespace {

constexpr unsigned max_jobs = 512;
constexpr const char* reports_help = "Write results.json and the other reports in this folder";

// What to do once the whole command line has been accepted.
using Action = std::function<ExitStatus()>;

unsigned parse_jobs(const std::string& text) {
  try {
    const std::uint64_t jobs = sim::parse_count(text);
    if (jobs >= 1 && jobs <= max_jobs) return static_cast<unsigned>(jobs);
  } catch (const sim::BadValue&) {  // The message below says more.
  }
  throw UsageError{fmt::format("--jobs: {} is not from 1 to {}", scenarios::quote(text), max_jobs)};
}

void add_baseline_options(CLI::App& command, std::optional<std::string>& file, bool& update) {
  CLI::Option* baseline =
      command.add_option("--baseline", file, "Fail if the results differ from those in this file")
          ->type_name("FILE");
  command.add_flag("--update-baseline", update, "Rewrite the baseline with these results")
      ->needs(baseline);
}

void add_trace_options(CLI::App& run, RunArguments& arguments) {
  run.add_flag("--pcap", arguments.pcap, "Capture packets in DIR/point-N/wire.pcap")
      ->needs("--out");
  run.add_flag("--vcd", arguments.vcd, "Write DIR/point-N/signals.vcd, for GTKWave")
      ->needs("--out");
  run.add_flag("--timeline", arguments.timeline, "Write DIR/point-N/timeline.json, for Perfetto")
      ->needs("--out");
  run.add_option("--trace-window", arguments.trace_window,
                 "Limit --vcd and --timeline to this time, such as 10us..50us")
      ->type_name("FROM..TO");
}

void add_sweep_options(CLI::App& run, RunArguments& arguments) {
  run.add_option("--timeout", arguments.timeout,
                 "Fail a point that runs this long, such as 90s or 2h (default: no limit)")
      ->type_name("TIME");
  run.add_option("--stall-limit", arguments.stall_limit,
                 "Fail a point whose simulated time stands still this long (default: 60s)")
      ->type_name("TIME");
  run.add_flag("--resume", arguments.resume, "Keep the points that an interrupted run left in DIR")
      ->needs("--out");
  run.add_option("--shard", arguments.shard, "Run only part I of N, for hcasim merge")
      ->type_name("I/N")
      ->needs("--out");
  run.add_flag("--slurm", arguments.slurm, "Run the shards as a Slurm job array, and merge them")
      ->needs("--out")
      ->excludes("--shard");
  run.add_option("--shards", arguments.shards, "How many tasks the array has")
      ->type_name("N")
      ->needs("--slurm");
  run.add_option("--retries", arguments.retries, "How often to submit a lost shard again")
      ->type_name("N")
      ->needs("--slurm");
  run.add_option("--sbatch", arguments.sbatch, "An option for sbatch, as in --sbatch=--time=10")
      ->type_name("OPTION")
      ->allow_extra_args(false)
      ->needs("--slurm");
}

void add_run(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App* run = app.add_subcommand("run", "Run scenarios, and report on them");
  run->add_option("scenario", arguments->inputs,
                  "Scenario files, folders of them, or names of shipped ones")
      ->type_name("FILE|DIR")
      ->required();
  run->add_option("--set", arguments->assignments, "Set a dotted path to a YAML value")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run->add_option("--out", arguments->out, reports_help)->type_name("DIR");
  run->add_option("--seed", arguments->seed, "Replace the scenario's seed")->type_name("N");
  add_trace_options(*run, *arguments);
  add_baseline_options(*run, arguments->baseline, arguments->update_baseline);
  run->add_flag("--sensitivity", arguments->sensitivity,
                "Also vary the assumed parameters, and say what depends on them");
  run->add_flag("--no-check", arguments->no_check,
                "Turn the checker off: faster, with no findings");
  run->add_flag("--every-cycle", arguments->every_cycle,
                "Tick on every clock edge: slow, with the same results");
  run->add_option_function<std::string>(
         "-j,--jobs", [arguments](const std::string& text) { arguments->jobs = parse_jobs(text); },
         "Points to run at once (default: one for each core)")
      ->type_name("N");
  add_sweep_options(*run, *arguments);
  run->footer("Example: hcasim run iser_invalidation --set workload.io_size=8KiB");
  run->callback([arguments, &action] { action = [arguments] { return run_command(*arguments); }; });
}

void add_merge(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<MergeArguments>();
  CLI::App* merge = app.add_subcommand("merge", "Join the shards of a run, and report on them");
  merge
      ->add_option("shard", arguments->folders, "Folders that run --shard wrote, or that hold such")
      ->type_name("DIR")
      ->required();
  merge->add_option("--out", arguments->out, reports_help)->type_name("DIR")->required();
  add_baseline_options(*merge, arguments->baseline, arguments->update_baseline);
  merge->footer("Example: hcasim merge shard-1 shard-2 --out results");
  merge->callback(
      [arguments, &action] { action = [arguments] { return merge_command(*arguments); }; });
}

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

// Cuts off a command's program and its arguments, which must reach it exactly as they are.
std::vector<std::string> take_program(std::string_view command, int& argc, char** argv) {
  if (argc < 2 || argv[1] != command) return {};
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view{"--"});
  if (dashes == end) return {};
  argc = static_cast<int>(dashes - argv);
  return {dashes + 1, end};
}

void add_devices(CLI::App& app, Action& action) {
  const auto name = std::make_shared<std::optional<std::string>>();
  CLI::App* devices =
      app.add_subcommand("devices", "List the devices' parameters, and where each comes from");
  devices->add_option("name", *name, "Only this device, or preset file")->type_name("NAME");
  devices->callback([name, &action] { action = [name] { return devices_command(*name); }; });
}

void add_scenarios(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<ScenariosArguments>();
  CLI::App* list =
      app.add_subcommand("scenarios", "List the shipped scenarios, and where they are");
  CLI::Option* name =
      list->add_option("name", arguments->name, "Print only this one's path")->type_name("NAME");
  list->add_flag("--dir", arguments->folder_only, "Print only their folder")->excludes(name);
  list->footer("Example: cp \"$(hcasim scenarios basics)\" mine.yaml");
  list->callback(
      [arguments, &action] { action = [arguments] { return scenarios_command(*arguments); }; });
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
  validate
      ->add_option_function<std::string>(
          "-j,--jobs", [arguments](const std::string& text) { arguments->jobs = parse_jobs(text); },
          "Cases to run at once (default: one for each core)")
      ->type_name("N");
  validate->footer("Example: hcasim validate --device tavor --libdir rdma-core/build/lib");
  validate->callback(
      [arguments, &action] { action = [arguments] { return validate_command(*arguments); }; });
}

void add_calibrate(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CLI::App* calibrate = app.add_subcommand("calibrate", "Fit a preset to perftest's output");
  calibrate
      ->add_option("file", arguments->inputs,
                   "What perftest or hcasim-key-costs printed; - for standard input")
      ->type_name("FILE")
      ->required();
  calibrate->add_option("--device", arguments->device, "The card, or a preset file to start from")
      ->type_name("NAME")
      ->required();
  calibrate->add_option("--out", arguments->out, "The preset file to write (default: only report)")
      ->type_name("PRESET");
  calibrate->add_option("--link", arguments->link, "Such as qdr (default: inferred)")
      ->type_name("LINK");
  calibrate->add_option("--pcie", arguments->slot, "Such as gen2x8 (default: inferred)")
      ->type_name("SLOT");
  calibrate->add_option("--topology", arguments->topology, "switch (default) or direct")
      ->type_name("NAME");
  calibrate
      ->add_option_function<std::string>(
          "-j,--jobs", [arguments](const std::string& text) { arguments->jobs = parse_jobs(text); },
          "Rows to run at once (default: one for each core)")
      ->type_name("N");
  calibrate->footer("Example: hcasim calibrate *.log --device connectx3 --out my_card.yaml");
  calibrate->callback(
      [arguments, &action] { action = [arguments] { return calibrate_command(*arguments); }; });
}

void add_explain(CLI::App& app, Action& action) {
  const auto rule = std::make_shared<std::optional<std::string>>();
  CLI::App* explain = app.add_subcommand("explain", "Say what it is to break a checker's rule");
  explain->add_option("rule", *rule, "Only this rule")->type_name("RULE");
  explain->callback([rule, &action] { action = [rule] { return explain_command(*rule); }; });
}

void add_decode(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<DecodeArguments>();
  CLI::App* decode = app.add_subcommand("decode", "Show the fields of a WQE or CQE");
  decode->add_option("--device", arguments->device, "The card")->type_name("NAME")->required();
  decode->add_option("--service", arguments->service, "Of a send WQE: rc (default), uc or ud")
      ->type_name("NAME");
  decode
      ->add_option("--words", arguments->words,
                   "Byte order of each group: be or le (default: le only after 0x)")
      ->type_name("ORDER");
  decode->add_option("kind", arguments->kind, "send, recv, srq or cqe")
      ->type_name("KIND")
      ->required();
  decode->add_option("hex", arguments->hex, "The dump (default: standard input)")->type_name("HEX");
  decode->callback(
      [arguments, &action] { action = [arguments] { return decode_command(*arguments); }; });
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
