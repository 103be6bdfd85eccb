#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/calibrate/readings.h"
#include "tools/calibrate/surroundings.h"

namespace hcasim::tools::calibrate {

struct FittedValue {
  std::string_view parameter;
  std::string value;
  std::string basis;
  bool at_bound = false;
};

// A measurement, and what the model gives for it with the old values and the new.
struct Residual {
  double error_before() const { return before / measured - 1; }
  double error_after() const { return after / measured - 1; }

  scenarios::Location location;
  std::string_view test;
  std::uint32_t size = 0;  // 0 for a key operation
  std::string_view unit;
  double measured = 0;
  double before = 0;
  double after = 0;
};

struct Calibration {
  const presets::Preset* base = nullptr;
  Surroundings surroundings;
  std::vector<FittedValue> values;
  std::vector<Residual> residuals;
  std::vector<std::string> warnings;
};

// The rows must be runnable. `on_step` is called before each round of simulations.
Calibration fit_preset(
    const presets::Preset& base, const Surroundings& surroundings, const Readings& readings,
    unsigned jobs, const std::function<void()>& on_step = [] {});

}  // namespace hcasim::tools::calibrate
