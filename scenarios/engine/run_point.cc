#include "scenarios/engine/run_point.h"

#include <fmt/format.h>

#include "scenarios/engine/idle_faults.h"
#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/perftest/perftest.h"
#include "scenarios/engine/script/script.h"
#include "scenarios/engine/system.h"
#include "sim/overloaded.h"

namespace hcasim::scenarios {
namespace {

std::string describe_bounds(const Expectation& expected) {
  if (!expected.max) return fmt::format("at least {}", expected.min.value());
  if (!expected.min) return fmt::format("at most {}", *expected.max);
  if (*expected.min == *expected.max) return fmt::format("{}", *expected.min);
  return fmt::format("from {} to {}", *expected.min, *expected.max);
}

void check(const Expectation& expected, PointResult& result) {
  const std::optional<double> value = find_metric(result.metrics, expected.metric);
  if (value && *value >= expected.min.value_or(*value) && *value <= expected.max.value_or(*value)) {
    return;
  }
  result.failures.push_back(fmt::format(
      "{}: expected {} to be {}, but it {}", to_string(expected.location), expected.metric,
      describe_bounds(expected), value ? fmt::format("is {:.10g}", *value) : "was never measured"));
}

void add_notes(System& system, PointResult& result) {
  for (std::string& note : describe_idle_faults(system)) result.notes.push_back(std::move(note));
  if (!result.breakdown_us.empty() && find_metric(result.metrics, "retransmits") > 0) {
    result.notes.emplace_back(
        "Packets were retransmitted. The breakdown has no part for the time lost to timeouts and "
        "retries, which it counts under queueing or ordering_stall.");
  }
}

}  // namespace

PointResult run_point(const Scenario& scenario, const RunOptions& options) {
  System system{scenario, options};
  PointResult result = std::visit(
      Overloaded{[&](const Script& script) { return run_script(system, script); },
                 [&](const IserSettings& settings) { return run_iser(system, settings); },
                 [&](const PerftestSettings& settings) { return run_perftest(system, settings); }},
      scenario.workload);
  // The metrics of a run that broke off would only add noise to its one real failure.
  if (!result.passed()) return result;
  add_notes(system, result);
  for (const Expectation& expected : scenario.expectations) check(expected, result);
  return result;
}

std::vector<std::string> metric_names(const Scenario& scenario) {
  std::vector<std::string> names = System::metric_names();
  const std::vector<std::string> own = std::visit(
      Overloaded{[](const Script& script) { return script_metric_names(script); },
                 [](const IserSettings&) { return iser_metric_names(); },
                 [](const PerftestSettings& settings) { return perftest_metric_names(settings); }},
      scenario.workload);
  names.insert(names.end(), own.begin(), own.end());
  return names;
}

}  // namespace hcasim::scenarios
