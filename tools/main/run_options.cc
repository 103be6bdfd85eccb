#include "tools/command/run.h"
#include "tools/main/common_options.h"
#include "tools/main/subcommands.h"
#include "tools/sweep/merge.h"

namespace hcasim::tools {
namespace {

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

}  // namespace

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
  add_jobs_option(*run, arguments->jobs, "Points");
  add_sweep_options(*run, *arguments);
  run->footer("Example: hcasim run iser_invalidation --set workload.io_size=8KiB");
  on_choice(*run, action, run_command, arguments);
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
  on_choice(*merge, action, merge_command, arguments);
}

}  // namespace hcasim::tools
