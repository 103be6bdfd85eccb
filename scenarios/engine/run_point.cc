#include "scenarios/engine/run_point.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/idle_faults.h"
#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/perftest/perftest.h"
#include "scenarios/engine/script/script.h"
#include "scenarios/engine/system.h"
#include "scenarios/engine/traffic/traffic.h"
#include "sim/overloaded.h"
#include "sim/units.h"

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

void check_for_unexpected_findings(const Scenario& scenario, PointResult& result) {
  std::vector<checker::Rule> seen;
  for (const ExpectedFinding& expected : scenario.expected_findings) seen.push_back(expected.rule);
  for (const checker::Finding& finding : result.findings) {
    if (std::ranges::count(seen, finding.rule) > 0) continue;
    seen.push_back(finding.rule);
    result.failures.push_back(
        fmt::format("the provider broke the rule {}, which expect_findings does not list",
                    sim::name_of(finding.rule)));
  }
}

void check(const ExpectedFinding& expected, PointResult& result) {
  if (std::ranges::count(result.findings, expected.rule, &checker::Finding::rule) > 0) return;
  result.failures.push_back(fmt::format("{}: expected the finding {}, but that rule was not broken",
                                        to_string(expected.location), sim::name_of(expected.rule)));
}

void add_notes(System& system, PointResult& result) {
  for (std::string& note : describe_idle_faults(system)) result.notes.push_back(std::move(note));
  if (!result.breakdown_us.empty() && find_metric(result.metrics, "retransmits") > 0) {
    result.notes.emplace_back(
        "Packets were retransmitted. The breakdown has no part for the time lost to timeouts and "
        "retries, which it counts under queueing or ordering_stall.");
  }
}

void note_missed_window(const RunOptions& options, Time duration, PointResult& result) {
  const bool is_traced = options.vcd || options.timeline;
  if (!is_traced || options.trace_window.from <= duration) return;
  result.notes.push_back(
      fmt::format("The traces miss the run: it ended at {}, and --trace-window begins at {}.",
                  sim::format_time(duration), sim::format_time(options.trace_window.from)));
}

}  // namespace

PointResult run_point(const Scenario& scenario, const RunOptions& options) {
  System system{scenario, options};
  PointResult result = std::visit(
      Overloaded{[&](const Script& script) { return run_script(system, script); },
                 [&](const IserSettings& settings) { return run_iser(system, settings); },
                 [&](const PerftestSettings& settings) { return run_perftest(system, settings); },
                 [&](const TrafficSettings& settings) { return run_traffic(system, settings); }},
      scenario.workload);
  const bool broke_off = !result.passed();
  check_for_unexpected_findings(scenario, result);
  // What such a run lacks would only add noise to its real failure.
  if (broke_off) return result;
  add_notes(system, result);
  note_missed_window(options, system.duration(), result);
  for (const Expectation& expected : scenario.expectations) check(expected, result);
  if (!options.check) return result;
  for (const ExpectedFinding& expected : scenario.expected_findings) check(expected, result);
  return result;
}

std::vector<std::string> metric_names(const Scenario& scenario) {
  std::vector<std::string> names = System::metric_names();
  const std::vector<std::string> own = std::visit(
      Overloaded{[](const Script& script) { return script_metric_names(script); },
                 [](const IserSettings&) { return iser_metric_names(); },
                 [](const PerftestSettings& settings) { return perftest_metric_names(settings); },
                 [](const TrafficSettings&) { return traffic_metric_names(); }},
      scenario.workload);
  names.insert(names.end(), own.begin(), own.end());
  return names;
}

}  // namespace hcasim::scenarios
