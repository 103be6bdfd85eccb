#include "tools/sweep/runner.h"

#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <system_error>
#include <utility>

#include "tools/sweep/point_files.h"

namespace hcasim::tools {

PointRunner::PointRunner(const Plan& plan, PointStore& store, const Pool& pool,
                         std::filesystem::path out, const sim::TimeWindow& trace_window)
    : plan_{plan}, store_{store}, pool_{pool}, out_{std::move(out)}, trace_window_{trace_window} {}

void PointRunner::run(const std::vector<std::size_t>& points, const Sink& sink) {
  std::vector<std::size_t> left;
  for (const std::size_t point : points) {
    if (!store_.has(point)) left.push_back(point);
  }
  if (left.size() < points.size()) {
    fmt::print(stderr, "hcasim: resuming, with {} of {} points done\n", points.size() - left.size(),
               points.size());
  }

  ProgressDisplay progress{points.size(), "points"};
  const auto make_way = [&progress] { progress.erase(); };
  for (const std::size_t point : points) {
    if (!store_.has(point)) continue;
    progress.count_earlier_point();
    sink(point, store_.take(point), make_way);
  }
  run_in_children(
      left.size(), pool_, [&](std::size_t index) { return simulate(left[index], progress); },
      [&](std::size_t index, PointEnd end) {
        progress.count_point();
        // On a full disk, a report that this point completes must still reach the terminal.
        std::exception_ptr failure;
        try {
          store_.keep(left[index], "", end);
        } catch (const std::system_error&) {
          failure = std::current_exception();
        }
        sink(left[index], std::move(end.result), make_way);
        if (failure) std::rethrow_exception(failure);
      },
      [&progress] { progress.show(); });
}

scenarios::PointResult PointRunner::simulate(std::size_t point,
                                             const ProgressDisplay& progress) const {
  const Job& job = plan_.job_of(point);
  const std::size_t own = point - job.first_point;
  return run_with_files(job.outcome.study.point(own),
                        {.every_cycle = plan_.recipe.every_cycle,
                         .check = !plan_.recipe.no_check,
                         .trace_window = trace_window_,
                         .on_progress = progress.odometer()},
                        plan_.recipe, out_ / job.folder, own);
}

}  // namespace hcasim::tools
