#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/presets/preset.h"

namespace hcasim::tools::calibrate {

// A number of nanoseconds, or a count, that a preset gives a parameter.
struct Quantity {
  // The whole number nearest to `wanted` within the bounds, as a scenario would spell it.
  std::string spell(double wanted) const;
  double nearest(double wanted) const;

  std::string_view parameter;
  bool is_time = false;
  double start = 0;
  double low = 0;
  double high = 0;
};

// Parameters that no measurement from outside the card can tell apart, and that scale together.
struct Knob {
  std::vector<Quantity> quantities;  // never empty; the largest first
  bool moves_latency = true;
  bool moves_bandwidth = true;
};

// Those that perftest's rows may identify, of the parameters that the preset has.
std::vector<Knob> knobs_of(const presets::Preset& preset);

// `bind` or `invalidate`, which the preset must have.
Quantity key_quantity(const presets::Preset& preset, std::string_view parameter);

}  // namespace hcasim::tools::calibrate
