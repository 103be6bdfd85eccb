#include <algorithm>
#include <utility>

#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/read.h"
#include "scenarios/engine/run_point.h"

namespace hcasim::scenarios {
namespace {

Workload read_work(const Field& root, const Nodes& nodes, const Scenario& surroundings) {
  const Field workload = root["workload"];
  if (!workload) {
    if (!root["script"]) root.fail_at_key("a scenario needs a 'workload' or a 'script'");
    return read_script(root, nodes);
  }
  Words script_sections = grammar::names_of(grammar::objects());
  script_sections.insert(script_sections.begin(), "script");
  for (const std::string_view key : script_sections) {
    if (const Field section = root[key]) {
      section.fail_at_key(quote(key) +
                          " cannot go with 'workload': a scenario runs either a "
                          "workload, or a script and its objects");
    }
  }
  return read_workload(workload, nodes, surroundings);
}

Expectation read_expectation(const Field& entry, const Words& metrics) {
  if (std::ranges::count(metrics, entry.key()) == 0) {
    entry.fail_at_key("this scenario has no metric " + quote(entry.key()) +
                      suggest(entry.key(), metrics));
  }
  if (!entry.is(Value::Kind::map) || entry.entries().empty()) {
    entry.fail("give its bounds, as in {min: 1, max: 2}");
  }
  entry.allow(grammar::bounds().key_names());
  Expectation expectation{entry.location(), std::string{entry.key()}};
  if (const Field min = entry["min"]) expectation.min = min.real();
  if (const Field max = entry["max"]) {
    expectation.max = max.real();
    if (expectation.min > expectation.max) max.fail("it is less than 'min', so nothing can pass");
  }
  return expectation;
}

std::vector<Expectation> read_expectations(const Field& section, const Scenario& scenario) {
  std::vector<Expectation> expectations;
  if (!section) return expectations;
  const std::vector<std::string> names = metric_names(scenario);
  const Words metrics{names.begin(), names.end()};
  for (const Field& entry : section.entries()) {
    expectations.push_back(read_expectation(entry, metrics));
  }
  return expectations;
}

std::vector<ExpectedFinding> read_expected_findings(const Field& section) {
  std::vector<ExpectedFinding> expected;
  if (!section || section.is(Value::Kind::nothing)) return expected;
  for (const Field& rule : section.one_or_more()) {
    expected.push_back({rule.location(), rule.choice<checker::Rule>()});
  }
  return expected;
}

Scenario read_surroundings(const Field& root, Nodes& nodes, Driven driven) {
  Scenario scenario;
  if (const Field seed = root["seed"]) scenario.seed = seed.count<std::uint64_t>();
  scenario.fabric = read_fabric(root["fabric"], nodes);
  scenario.faults = read_faults(root["faults"], nodes, driven);
  return scenario;
}

}  // namespace

void check_sections(const Field& root) {
  if (const Field marker = root[preset_marker]) {
    marker.fail_at_key("this is a preset, not a scenario: name it as the 'device' of a node");
  }
  root.allow(grammar::scenario().key_names());
}

Scenario read_scenario(const Field& root) {
  check_sections(root);
  Nodes nodes = read_nodes(root["nodes"]);
  Scenario scenario = read_surroundings(root, nodes, Driven::by_workload);
  scenario.workload = read_work(root, nodes, scenario);
  scenario.nodes = std::move(nodes.specs);
  scenario.expectations = read_expectations(root["expect"], scenario);
  scenario.expected_findings = read_expected_findings(root["expect_findings"]);
  return scenario;
}

Scenario read_system(const Field& root) {
  Nodes nodes = read_nodes(root["nodes"]);
  Scenario scenario = read_surroundings(root, nodes, Driven::by_programs);
  scenario.nodes = std::move(nodes.specs);
  return scenario;
}

}  // namespace hcasim::scenarios
