#include "tools/command/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/run_point.h"
#include "tools/command/out_folder.h"
#include "tools/command/point_pool.h"
#include "tools/command/progress_display.h"
#include "tools/command/scenario_files.h"
#include "tools/command/sensitivity.h"
#include "tools/report/atomic_file.h"
#include "tools/report/results_json.h"
#include "tools/report/sensitivity_text.h"
#include "tools/report/terminal.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;
using scenarios::LoadError;
using scenarios::Override;
using scenarios::PointResult;

// One scenario file on its way through the run.
struct Job {
  Outcome outcome;
  fs::path folder;
  std::size_t first_point = 0;  // among the points of all jobs
  std::size_t finished = 0;
};

std::vector<Override> read_overrides(const RunArguments& arguments) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.assignments) {
    overrides.push_back(
        scenarios::parse_override(assignment, "--set " + scenarios::quote(assignment)));
  }
  if (arguments.seed)
    overrides.push_back(scenarios::parse_override("seed=" + *arguments.seed, "--seed"));
  return overrides;
}

// Reports every bad file, and then gives nothing.
std::optional<std::vector<Job>> load_jobs(const RunArguments& arguments) {
  const std::vector<Override> overrides = read_overrides(arguments);
  const std::vector<ScenarioFile> files = find_scenarios(arguments.inputs);
  std::vector<Job> jobs;
  std::size_t points = 0;
  for (const ScenarioFile& file : files) {
    try {
      scenarios::Study study = scenarios::load_study(file.path, overrides);
      const std::size_t size = study.size();
      jobs.push_back({{std::move(study), std::vector<PointResult>(size)},
                      arguments.out.value_or("") / file.folder,
                      points});
      points += size;
    } catch (const LoadError& error) {
      fmt::print(stderr, "{}\n", error.what());
      const std::string name = file.path.string();
      if (error.location().source != name) fmt::print(stderr, "  while loading {}\n", name);
    }
  }
  if (jobs.size() < files.size()) return std::nullopt;
  return jobs;
}

// Runs the points of all jobs as one list, and reports on each job, in order, once it is complete.
class Runner {
 public:
  Runner(const RunArguments& arguments, std::vector<Job> jobs)
      : arguments_{arguments},
        jobs_{std::move(jobs)},
        points_{jobs_.back().first_point + jobs_.back().outcome.points.size()},
        progress_{points_, "points"} {}

  ExitStatus run() {
    const unsigned processes = arguments_.jobs.value_or(available_cores());
    run_in_children(
        points_, processes, [this](std::size_t index) { return simulate(index); },
        [this](std::size_t index, PointResult result) { record(index, std::move(result)); },
        [this] { progress_.show(); });
    if (arguments_.sensitivity) {
      for (Job& job : jobs_) add_sensitivity(job, processes);
    }
    if (jobs_.size() > 1) fmt::print("\n{}", terminal_summary(jobs_.size(), failed_));
    return failed_.empty() ? ExitStatus::passed : ExitStatus::failed;
  }

 private:
  Job& job_of(std::size_t index) {
    return *std::prev(std::ranges::upper_bound(jobs_, index, {}, &Job::first_point));
  }

  PointResult simulate(std::size_t index) {
    const Job& job = job_of(index);
    const std::size_t point = index - job.first_point;
    scenarios::RunOptions options{.every_cycle = arguments_.every_cycle,
                                  .check = !arguments_.no_check,
                                  .on_progress = progress_.odometer()};
    if (arguments_.pcap) options.pcap = capture_file(job.folder, point);
    return scenarios::run_point(job.outcome.study.point(point), options);
  }

  void record(std::size_t index, PointResult result) {
    Job& job = job_of(index);
    job.outcome.points[index - job.first_point] = std::move(result);
    ++job.finished;
    progress_.count_point();
    while (reported_ < jobs_.size() &&
           jobs_[reported_].finished == jobs_[reported_].outcome.points.size()) {
      report(jobs_[reported_]);
      ++reported_;
    }
  }

  // The terminal first: if the disk is full, the figures are still not lost.
  void report(const Job& job) {
    progress_.erase();
    if (!job.outcome.passed()) failed_.push_back(job.outcome.study.source());
    fmt::print("{}{}", reported_ > 0 ? "\n\n" : "", terminal_report(job.outcome));
    save(job);
  }

  // After the ordinary results have been saved, since it takes far longer and may be interrupted.
  void add_sensitivity(Job& job, unsigned processes) {
    job.outcome.sensitivity = measure_sensitivity(job.outcome, processes);
    fmt::print("\n{}", sensitivity_text(job.outcome.study, *job.outcome.sensitivity));
    save(job);
  }

  void save(const Job& job) const {
    if (arguments_.out) write_atomically(job.folder / "results.json", results_json(job.outcome));
    std::fflush(stdout);
  }

  const RunArguments& arguments_;
  std::vector<Job> jobs_;
  std::size_t points_;
  ProgressDisplay progress_;
  std::size_t reported_ = 0;
  std::vector<std::string> failed_;
};

}  // namespace

ExitStatus run_command(const RunArguments& arguments) {
  std::optional<std::vector<Job>> jobs = load_jobs(arguments);
  if (!jobs) return ExitStatus::bad_input;
  if (arguments.out) {
    prepare_out_folder(*arguments.out);
    for (const Job& job : *jobs) prepare_out_folder(job.folder);
  }
  return Runner{arguments, std::move(*jobs)}.run();
}

}  // namespace hcasim::tools
