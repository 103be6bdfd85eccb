#include "tools/command/sensitivity.h"

#include <utility>

#include "scenarios/engine/run_point.h"
#include "tools/command/point_pool.h"
#include "tools/command/progress_display.h"
#include "tools/sensitivity/search.h"

namespace hcasim::tools {
namespace {

// The checker changes no figure, and has seen the ordinary points.
std::vector<scenarios::PointResult> run_trials(const Assumptions& assumptions, unsigned jobs,
                                               const std::vector<Trial>& trials,
                                               std::string_view purpose) {
  ProgressDisplay progress{trials.size(), purpose};
  std::vector<scenarios::PointResult> results(trials.size());
  run_in_children(
      trials.size(), jobs,
      [&](std::size_t index) {
        return scenarios::run_point(assumptions.vary(trials[index].point, trials[index].variant),
                                    {.check = false, .on_progress = progress.odometer()});
      },
      [&](std::size_t index, scenarios::PointResult result) {
        results[index] = std::move(result);
        progress.count_point();
      },
      [&] { progress.show(); });
  progress.erase();
  return results;
}

}  // namespace

Sensitivity measure_sensitivity(const Outcome& outcome, unsigned jobs) {
  const Assumptions assumptions{outcome.study};
  return find_sensitivity(outcome, assumptions,
                          [&](const std::vector<Trial>& trials, std::string_view purpose) {
                            return run_trials(assumptions, jobs, trials, purpose);
                          });
}

}  // namespace hcasim::tools
