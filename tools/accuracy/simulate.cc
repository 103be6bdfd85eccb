#include "tools/accuracy/simulate.h"

#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/field.h"
#include "scenarios/engine/load/study.h"
#include "scenarios/engine/run_point.h"
#include "tools/accuracy/short_runs.h"
#include "tools/pool/point_pool.h"

namespace hcasim::tools::accuracy {
namespace {

scenarios::ValuePtr shortened(const scenarios::ValuePtr& scenario) {
  const scenarios::Field workload = scenarios::Field{"scenario", *scenario}["workload"];
  if (!workload["test"] || workload["iterations"]) return scenario;
  const std::uint64_t iterations = settled_iterations(
      workload["test"].choice<scenarios::PerftestKind>(), workload["size"].size<std::uint64_t>());
  const std::string assignment = fmt::format("workload.iterations={}", iterations);
  return overridden(*scenario, scenarios::parse_override(assignment, *scenario->place.source));
}

scenarios::ValuePtr changed_scenario(const Experiment& experiment, const Changes& changes) {
  scenarios::ValuePtr scenario = shortened(experiment.scenario);
  const scenarios::Field nodes = scenarios::Field{"scenario", *experiment.scenario}["nodes"];
  for (const scenarios::Override& change : changes) {
    if (change.path == "seed" || change.path.find('.') != std::string::npos) {
      scenario = overridden(*scenario, change);
      continue;
    }
    for (const scenarios::Field& node : nodes.entries()) {
      const std::string path = fmt::format("nodes.{}.{}", node.key(), change.path);
      scenario = overridden(*scenario, {path, change.place, change.value});
    }
  }
  return scenario;
}

// The engine gives times in microseconds, bandwidths in Gb/s and rates in millions a second.
double in_unit(double metric, Unit unit) {
  constexpr double bytes_in_gigabit = 1e9 / 8;
  switch (unit) {
    case Unit::ns:
    case Unit::kops: return metric * 1e3;
    case Unit::ops: return metric * 1e6;
    case Unit::mib_per_s: return metric * bytes_in_gigabit / (1 << 20);
    case Unit::mb_per_s: return metric * bytes_in_gigabit / 1e6;
    default: return metric;
  }
}

// The distinct scenarios of many experiments.
class Batch {
 public:
  explicit Batch(const Changes& changes) : changes_{changes} {}

  void add(const Experiment& experiment, const std::string& id) {
    if (!indices_.emplace(scenario_text(experiment, changes_), runs_.size()).second) return;
    const scenarios::Study study{changed_scenario(experiment, changes_), {}};
    runs_.push_back({.id = id, .scenario = study.point(0)});
  }

  // The checker changes no result, and other tests run it on these workloads.
  void run(unsigned jobs) {
    run_in_children(
        runs_.size(), jobs,
        [&](std::size_t index) { return run_point(runs_[index].scenario, {.check = false}); },
        [&](std::size_t index, scenarios::PointResult result) {
          runs_[index].result = std::move(result);
        });
  }

  double value(const Experiment& experiment) const {
    const Run& run = runs_[indices_.at(scenario_text(experiment, changes_))];
    if (!run.result.passed()) {
      throw std::runtime_error{fmt::format("{}: {}", run.id, run.result.failures.front())};
    }
    if (const auto metric = find_metric(run.result.metrics, experiment.metric)) return *metric;
    throw std::runtime_error{fmt::format("{}: its scenario has no metric {}", run.id,
                                         scenarios::quote(experiment.metric))};
  }

 private:
  struct Run {
    std::string id;  // of the first row that needs it
    scenarios::Scenario scenario;
    scenarios::PointResult result;
  };

  const Changes& changes_;
  std::vector<Run> runs_;
  std::map<std::string, std::size_t> indices_;
};

void add_experiments(Batch& batch, const Catalogue& catalogue) {
  for (const Series& series : catalogue.series) {
    for (const Row& row : series.rows) {
      if (row.experiment) batch.add(*row.experiment, row.id);
      if (row.peak) batch.add(*row.peak, row.id);
    }
  }
  for (const Contrast& contrast : catalogue.contrasts) {
    for (const Shift* shift : {&contrast.polled, &contrast.interrupted}) {
      batch.add(shift->before, contrast.ids.front());
      batch.add(shift->after, contrast.ids.front());
    }
  }
}

}  // namespace

std::string scenario_text(const Experiment& experiment, const Changes& changes) {
  return to_string(*changed_scenario(experiment, changes));
}

void simulate(Catalogue& catalogue, const Changes& changes, unsigned jobs) {
  Batch batch{changes};
  add_experiments(batch, catalogue);
  batch.run(jobs);
  for (Series& series : catalogue.series) {
    for (Row& row : series.rows) {
      if (!row.experiment) continue;
      const double value = batch.value(*row.experiment);
      row.simulated = row.peak ? 100 * value / batch.value(*row.peak)
                               : in_unit(value / series.shared_by, series.unit);
    }
  }
  for (Contrast& contrast : catalogue.contrasts) {
    for (Shift* shift : {&contrast.polled, &contrast.interrupted}) {
      shift->simulated_before = batch.value(shift->before);
      shift->simulated_after = batch.value(shift->after);
    }
  }
}

}  // namespace hcasim::tools::accuracy
