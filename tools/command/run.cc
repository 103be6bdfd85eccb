#include "tools/command/run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/run_point.h"
#include "tools/command/point_pool.h"
#include "tools/command/scenario_files.h"
#include "tools/report/atomic_file.h"
#include "tools/report/results_json.h"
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

// Done first, so that a long run does not end with nowhere to put its results.
void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw std::system_error{error, "cannot write to " + folder.string()};
}

// A line on a terminal that counts points. A log gets nothing.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_{total} {}

  void advance() { ++done_; }
  void show() const {
    if (is_visible_ && done_ < total_) fmt::print(stderr, "\r{} of {} points", done_, total_);
  }
  void erase() const {
    if (is_visible_) fmt::print(stderr, "\r{:30}\r", "");
  }

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool is_visible_ = isatty(STDERR_FILENO) != 0;
};

// Runs the points of all jobs as one list, and reports on each job, in order, once it is complete.
class Runner {
 public:
  Runner(const RunArguments& arguments, std::vector<Job> jobs)
      : arguments_{arguments},
        jobs_{std::move(jobs)},
        points_{jobs_.back().first_point + jobs_.back().outcome.points.size()},
        progress_{points_} {}

  ExitStatus run() {
    progress_.show();
    run_in_children(
        points_, arguments_.jobs.value_or(available_cores()),
        [this](std::size_t index) { return simulate(index); },
        [this](std::size_t index, PointResult result) { record(index, std::move(result)); });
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
    scenarios::RunOptions options{.every_cycle = arguments_.every_cycle};
    if (arguments_.pcap) {
      const fs::path folder = job.folder / fmt::format("point-{}", point);
      fs::create_directories(folder);
      options.pcap = folder / "wire.pcap";
    }
    return scenarios::run_point(job.outcome.study.point(point), options);
  }

  void record(std::size_t index, PointResult result) {
    Job& job = job_of(index);
    job.outcome.points[index - job.first_point] = std::move(result);
    ++job.finished;
    progress_.advance();
    while (reported_ < jobs_.size() &&
           jobs_[reported_].finished == jobs_[reported_].outcome.points.size()) {
      report(jobs_[reported_]);
      ++reported_;
    }
    progress_.show();
  }

  // The terminal first: if the disk is full, the figures are still not lost.
  void report(const Job& job) {
    progress_.erase();
    if (!job.outcome.passed()) failed_.push_back(job.outcome.study.source());
    fmt::print("{}{}", reported_ > 0 ? "\n\n" : "", terminal_report(job.outcome));
    if (arguments_.out) write_atomically(job.folder / "results.json", results_json(job.outcome));
    std::fflush(stdout);
  }

  const RunArguments& arguments_;
  std::vector<Job> jobs_;
  std::size_t points_;
  Progress progress_;
  std::size_t reported_ = 0;
  std::vector<std::string> failed_;
};

}  // namespace

ExitStatus run_command(const RunArguments& arguments) {
  if (arguments.out && arguments.out->empty()) throw UsageError{"--out needs a folder's name"};
  std::optional<std::vector<Job>> jobs = load_jobs(arguments);
  if (!jobs) return ExitStatus::bad_input;
  if (arguments.out) {
    for (const Job& job : *jobs) make_folder(job.folder);
  }
  return Runner{arguments, std::move(*jobs)}.run();
}

}  // namespace hcasim::tools
