#include "tools/command/run.h"

#include <fmt/format.h>

#include <cstdio>
#include <map>
#include <utility>

#include "tools/command/run_settings.h"
#include "tools/command/sensitivity.h"
#include "tools/pool/interruption.h"
#include "tools/slurm/run_on_slurm.h"
#include "tools/sweep/reporter.h"
#include "tools/sweep/runner.h"
#include "tools/sweep/shard_report.h"

namespace hcasim::tools {
namespace {

using scenarios::PointResult;

// Holds --out while `work` runs, and lets go of it tidily however that ends.
ExitStatus with_store(const RunArguments& arguments, const RunSettings& settings, const Plan& plan,
                      const std::function<ExitStatus(PointStore&, PointRunner&)>& work) {
  const InterruptionScope interruptions;
  PointStore store{plan, arguments.out, settings.shard,
                   arguments.resume ? PointStore::Start::resume : PointStore::Start::afresh};
  PointRunner runner{plan, store, settings.pool, arguments.out.value_or(""), settings.trace_window};
  try {
    const ExitStatus status = work(store, runner);
    store.finish();
    return status;
  } catch (const std::exception&) {
    if (store.is_worth_resuming()) {
      std::fputs("hcasim: the points done so far are kept: add --resume to go on\n", stderr);
    }
    throw;
  }
}

ExitStatus run_shard(const Plan& plan, Shard shard, PointRunner& runner) {
  std::map<std::size_t, std::string> failures;
  runner.run(shard.points(plan.points), [&](std::size_t point, PointResult result, const auto&) {
    if (!result.passed()) failures[point] = std::move(result.failures.front());
  });
  fmt::print("{}", shard_report(plan, shard, failures));
  return failures.empty() ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace

ExitStatus run_command(const RunArguments& arguments) {
  const RunSettings settings = read_run_settings(arguments);
  std::optional<Plan> plan = load_plan(arguments);
  if (!plan) return ExitStatus::bad_input;
  Reporter reporter{*plan, arguments.out, arguments.baseline, arguments.update_baseline};
  if (arguments.slurm) return run_on_slurm(arguments, *plan);

  return with_store(arguments, settings, *plan, [&](PointStore& store, PointRunner& runner) {
    if (settings.shard) return run_shard(*plan, *settings.shard, runner);
    runner.run(Shard{}.points(plan->points), std::bind_front(&Reporter::add, &reporter));
    // After the ordinary results have been saved, since it takes far longer.
    if (arguments.sensitivity) {
      for (Job& job : plan->jobs) {
        reporter.add_sensitivity(job, measure_sensitivity(job, settings.pool, store));
      }
    }
    return reporter.conclude();
  });
}

}  // namespace hcasim::tools
