#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "driver_shim/checker/rules.h"
#include "driver_shim/hosting/uverbs/verb.h"
#include "fabric/config.h"
#include "models/hca/faults.h"
#include "models/presets/preset.h"
#include "scenarios/engine/scenario_indices.h"
#include "scenarios/engine/scenario_location.h"
#include "scenarios/engine/scenario_script.h"
#include "scenarios/engine/scenario_traffic.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios {

struct NodeSpec {
  std::string name;
  const presets::Preset* preset = nullptr;
  presets::NodeConfig config;  // the preset's, with the scenario's overrides
  std::vector<hca::Fault> card_faults;
  std::vector<hosting::VerbFault> verb_faults;  // only for hosted programs
};

// Bounds on a metric, both inclusive. At least one is present.
struct Expectation {
  Location location;
  std::string metric;
  std::optional<double> min;
  std::optional<double> max;
};

struct ExpectedFinding {
  Location location;
  checker::Rule rule{};
};

using Workload = std::variant<Script, IserSettings, PerftestSettings, TrafficSettings>;

// One point of a sweep, with every name resolved, every default applied and every value checked.
struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<NodeSpec> nodes;  // the node at index n has the address fabric::lid_of_node(n)
  fabric::Config fabric;
  std::vector<fabric::Fault> faults;  // the rest are with their nodes
  Workload workload;
  std::vector<Expectation> expectations;
  std::vector<ExpectedFinding> expected_findings;
};

}  // namespace hcasim::scenarios
