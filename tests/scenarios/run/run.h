#pragma once

#include <catch2/catch.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/run_point.h"

namespace hcasim::scenarios::testing {

// Each is a `--set`.
using Settings = std::vector<std::string>;

inline Scenario scenario_of(const std::string& yaml, const Settings& settings = {}) {
  std::vector<Override> overrides;
  for (const std::string& setting : settings) overrides.push_back(parse_override(setting, "--set"));
  return parse_study(yaml, "test.yaml", overrides).point(0);
}

// Two connected nodes and one object of each kind. `steps` begins with a line break, so the first
// step is on line 2.
inline Scenario script_of(std::string_view steps, const Settings& settings = {}) {
  return scenario_of("script:" + std::string{steps} + R"(
name: test
nodes:
  client: {device: connectx3}
  server: {device: connectx3}
queue_pairs:
  c: {node: client, peer: s}
  s: {node: server, peer: c}
regions:
  near: {node: client, size: 16KiB, fill: 0x11}
  far:
    node: server
    size: 16KiB
    access: [local_write, remote_read, remote_write, remote_atomic, mw_bind]
fast_regions:
  fast: {node: server, max_pages: 2}
windows:
  win: {node: server, type: 2}
)",
                     settings);
}

inline PointResult passing(const Scenario& scenario, const RunOptions& options = {}) {
  PointResult result = run_point(scenario, options);
  REQUIRE(result.failures == std::vector<std::string>{});
  return result;
}

inline std::string failure_of(const Scenario& scenario, const RunOptions& options = {}) {
  const PointResult result = run_point(scenario, options);
  REQUIRE(result.failures.size() == 1);
  return result.failures.front();
}

inline std::vector<std::string> names_of(const Metrics& metrics) {
  std::vector<std::string> names;
  for (const Metric& each : metrics) names.push_back(each.name);
  return names;
}

inline double metric(const PointResult& result, std::string_view name) {
  return find_metric(result.metrics, name).value();
}

}  // namespace hcasim::scenarios::testing
