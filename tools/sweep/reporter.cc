#include "tools/sweep/reporter.h"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "tools/base/atomic_file.h"
#include "tools/base/printable.h"
#include "tools/html/overview.h"
#include "tools/output/out_folder.h"
#include "tools/output/write_reports.h"
#include "tools/pool/interruption.h"
#include "tools/report/sensitivity_text.h"
#include "tools/report/terminal.h"

namespace hcasim::tools {
namespace {

std::vector<const scenarios::Study*> studies_of(const Plan& plan) {
  std::vector<const scenarios::Study*> studies;
  for (const Job& job : plan.jobs) studies.push_back(&job.outcome.study);
  return studies;
}

// It would be lost, and a second run would pass.
void refuse_baseline_among_reports(const std::string& baseline, const std::filesystem::path& out,
                                   const Plan& plan) {
  const auto holds_it = [&](const Job& job) { return is_report_in(out / job.folder, baseline); };
  if (is_report_in(out, baseline) || std::ranges::any_of(plan.jobs, holds_it)) {
    throw UsageError{
        fmt::format("--out would replace the baseline {}: keep it elsewhere", baseline)};
  }
}

void write_overview(const std::filesystem::path& out, const Plan& plan) {
  std::vector<ListedScenario> listed;
  for (const Job& job : plan.jobs) listed.push_back({&job.outcome, job.folder});
  write_atomically(out / "report.html", overview_html(listed));
}

}  // namespace

Reporter::Reporter(Plan& plan, std::optional<std::filesystem::path> out,
                   const std::optional<std::string>& baseline, bool update_baseline)
    : plan_{plan},
      out_{std::move(out)},
      guard_{baseline, update_baseline, studies_of(plan)},
      finished_(plan.jobs.size()) {
  if (out_ && baseline) refuse_baseline_among_reports(*baseline, *out_, plan);
}

void Reporter::add(std::size_t point, scenarios::PointResult result,
                   const std::function<void()>& make_way) {
  std::vector<Job>& jobs = plan_.jobs;
  const std::size_t index = plan_.job_index(point);
  jobs[index].outcome.points[point - jobs[index].first_point] = std::move(result);
  ++finished_[index];
  while (reported_ < jobs.size() && finished_[reported_] == jobs[reported_].outcome.points.size()) {
    throw_if_interrupted();
    if (make_way) make_way();
    report(jobs[reported_]);
    ++reported_;
  }
}

void Reporter::report(Job& job) {
  guard_.judge(job.outcome);
  if (!job.outcome.passed()) failed_.push_back(job.outcome.study.source());
  publish(job, (reported_ > 0 ? "\n\n" : "") + terminal_report(job.outcome));
}

void Reporter::add_sensitivity(Job& job, Sensitivity sensitivity) {
  job.outcome.sensitivity = std::move(sensitivity);
  publish(job, '\n' + sensitivity_text(job.outcome.study, *job.outcome.sensitivity));
}

// The files first, since printing to a closed pipe ends the process. If the disk is full, the
// figures still reach the terminal.
void Reporter::publish(const Job& job, const std::string& text) const {
  const auto print = [&text] {
    std::fputs(printable(text).c_str(), stdout);
    std::fflush(stdout);
  };
  try {
    if (out_) write_reports(*out_ / job.folder, job.outcome);
  } catch (const std::exception&) {
    print();
    throw;
  }
  print();
}

ExitStatus Reporter::conclude() {
  throw_if_interrupted();
  if (plan_.jobs.size() > 1) {
    fmt::print("\n{}", printable(terminal_summary(plan_.jobs.size(), failed_)));
    if (out_) write_overview(*out_, plan_);
  }
  const bool baseline_holds = guard_.conclude();
  std::fflush(stdout);
  return failed_.empty() && baseline_holds ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace hcasim::tools
