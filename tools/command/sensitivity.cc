#include "tools/command/sensitivity.h"

#include <fmt/format.h>

#include <utility>

#include "scenarios/engine/run_point.h"
#include "tools/pool/progress_display.h"
#include "tools/sensitivity/search.h"

namespace hcasim::tools {
namespace {

// What the store calls a variant. It is never empty, which would mean the point itself.
std::string stored_name(const Variant& variant) {
  std::string name = "shifted";
  for (const Shift& shift : variant) {
    name += fmt::format(" {}{}", shift.assumption, shift.end == End::low ? '-' : '+');
  }
  return name;
}

struct TrialRunner {
  std::vector<scenarios::PointResult> operator()(const std::vector<Trial>& trials,
                                                 std::string_view purpose) const {
    ProgressDisplay progress{trials.size(), purpose};
    std::vector<scenarios::PointResult> results(trials.size());
    std::vector<std::size_t> left;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      const std::size_t point = job.first_point + trials[index].point;
      if (const std::string name = stored_name(trials[index].variant); store.has(point, name)) {
        results[index] = store.take(point, name);
        progress.count_earlier_point();
      } else {
        left.push_back(index);
      }
    }
    run_in_children(
        left.size(), pool, [&](std::size_t at) { return simulate(trials[left[at]], progress); },
        [&](std::size_t at, PointEnd end) {
          const Trial& trial = trials[left[at]];
          store.keep(job.first_point + trial.point, stored_name(trial.variant), end);
          results[left[at]] = std::move(end.result);
          progress.count_point();
        },
        [&] { progress.show(); });
    return results;
  }

  // The checker changes no figure, and has seen the ordinary points.
  scenarios::PointResult simulate(const Trial& trial, const ProgressDisplay& progress) const {
    scenarios::PointResult result =
        scenarios::run_point(assumptions.vary(trial.point, trial.variant),
                             {.check = false, .on_progress = progress.odometer()});
    return {.failures = std::move(result.failures), .metrics = std::move(result.metrics)};
  }

  const Job& job;
  const Assumptions& assumptions;
  const Pool& pool;
  PointStore& store;
};

}  // namespace

Sensitivity measure_sensitivity(const Job& job, const Pool& pool, PointStore& store) {
  const Assumptions assumptions{job.outcome.study};
  return find_sensitivity(job.outcome, assumptions, TrialRunner{job, assumptions, pool, store});
}

}  // namespace hcasim::tools
