#include "tools/slurm/run_on_slurm.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "tools/base/atomic_file.h"
#include "tools/exec/status.h"
#include "tools/slurm/client.h"
#include "tools/slurm/failure_report.h"
#include "tools/slurm/options.h"
#include "tools/slurm/script.h"
#include "tools/slurm/supervisor.h"
#include "tools/slurm/watch.h"
#include "tools/slurm/work_folder.h"
#include "tools/sweep/merge.h"
#include "tools/sweep/shard_state.h"

namespace hcasim::tools::slurm {
namespace {

namespace fs = std::filesystem;

// One sweep, from its first submission until every shard is complete.
class ClusterSweep : private ShardStore {
 public:
  ClusterSweep(const RunArguments& arguments, const Options& options, const Plan& plan)
      : arguments_{arguments},
        options_{options},
        plan_{plan},
        folder_{arguments.out.value()},
        shards_{choose_shards(options.shards, plan.points,
                              arguments.resume ? folder_.earlier_shard_count() : std::nullopt)} {}

  fs::path shard_folder() const { return folder_.shards(shards_); }

  void run() {
    const Waiter waiter;
    StatusLine line;
    Client client{waiter,
                  {.job_name = folder_.job_name(),
                   .script = folder_.script(),
                   .log_pattern = log_pattern(folder_.logs()),
                   .sbatch_arguments = options_.for_sbatch}};
    Supervisor supervisor{client, *this, shards_, options_.retries,
                          [&line](const std::string& news) { line.tell(news); }};
    try {
      watch(supervisor, plan_.points, waiter, line);
    } catch (...) {
      if (supervisor.may_have_jobs()) withdraw(client, folder_.job_name(), waiter, line);
      throw;
    }
    if (const auto abandoned = supervisor.abandoned(); !abandoned.empty()) {
      throw std::runtime_error{describe_failure(abandoned, shards_, folder_.logs())};
    }
  }

 private:
  void prepare() override {
    clear_out_folder(plan_, *arguments_.out);
    if (!arguments_.resume) folder_.remove_earlier_run();
    fs::create_directories(shard_folder());
    fs::create_directories(folder_.logs());
    write_atomically(folder_.script(), batch_script({.program = fs::read_symlink("/proc/self/exe"),
                                                     .working_folder = fs::current_path(),
                                                     .options = options_.for_tasks,
                                                     .inputs = arguments_.inputs,
                                                     .jobs = arguments_.jobs,
                                                     .shards = shards_,
                                                     .shard_folder = shard_folder(),
                                                     .log_folder = folder_.logs()}));
  }

  ShardProgress progress(unsigned shard) const override {
    const ShardState state =
        shard_state(plan_, {shard, shards_}, shard_folder() / std::to_string(shard));
    return {state.done, state.complete, state.any_cut_short};
  }

  const RunArguments& arguments_;
  const Options& options_;
  const Plan& plan_;
  WorkFolder folder_;
  unsigned shards_;
};

// A shell stops its loop only if the command died of the signal.
[[noreturn]] void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace
}  // namespace hcasim::tools::slurm

namespace hcasim::tools {

ExitStatus run_on_slurm(const RunArguments& arguments, const Plan& plan) {
  const slurm::Options options = slurm::read_options(arguments);
  slurm::require_slurm_commands();
  slurm::ClusterSweep sweep{arguments, options, plan};
  try {
    sweep.run();
  } catch (const slurm::StopSignal& stop) {
    tell_user("interrupted; finished points are kept, and --resume carries on");
    slurm::die_of(stop.signal);
  }
  return merge_command({.folders = {sweep.shard_folder()},
                        .out = *arguments.out,
                        .baseline = arguments.baseline,
                        .update_baseline = arguments.update_baseline});
}

}  // namespace hcasim::tools
