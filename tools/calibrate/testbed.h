#pragma once

#include <span>
#include <vector>

#include "fabric/config.h"
#include "models/presets/preset.h"
#include "tools/calibrate/measurement.h"

namespace hcasim::tools::calibrate {

// Two like machines, and what joins them.
struct Testbed {
  // Throws sim::BadValue.
  void set(std::string_view parameter, std::string_view value);

  const presets::Preset* preset = nullptr;
  presets::NodeConfig config;
  fabric::LinkKind link{};
  fabric::Topology topology = fabric::Topology::single_switch;
};

// Throws LoadError if the testbed cannot run the row, as when its card has no such MTU.
void check_runnable(const Testbed& testbed, const Measurement& row);

struct Experiment {
  const Testbed* testbed;
  const Measurement* row;
};

// What each gives, in its row's unit, using `jobs` processes.
std::vector<double> simulate(std::span<const Experiment> experiments, unsigned jobs);

}  // namespace hcasim::tools::calibrate
