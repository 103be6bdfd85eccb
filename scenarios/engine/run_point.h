#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "sim/time.h"
#include "sim/time_window.h"

namespace hcasim::scenarios {

struct Scenario;

struct RunOptions {
  bool every_cycle = false;
  bool check = true;  // off, no provider is judged and `expect_findings` is not looked at
  std::optional<std::filesystem::path> pcap;      // the file to write; its folder must exist
  std::optional<std::filesystem::path> vcd;       // likewise
  std::optional<std::filesystem::path> timeline;  // likewise
  sim::TimeWindow trace_window;                   // of those two, from the end of set-up
  std::function<void(Time now)> on_progress;      // called about once a simulated millisecond
};

// Simulates one point and checks its `expect`. Whatever goes wrong in the simulated system is a
// failure in the result. It throws only if a capture or trace cannot be written.
PointResult run_point(const Scenario& scenario, const RunOptions& options = {});

// The metrics that a passing run of the scenario gives, in order. Nothing is simulated.
std::vector<std::string> metric_names(const Scenario& scenario);

}  // namespace hcasim::scenarios
