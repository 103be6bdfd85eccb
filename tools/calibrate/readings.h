#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/presets/preset.h"
#include "tools/calibrate/measurement.h"

namespace hcasim::tools::calibrate {

// The time that a card takes for a key operation.
struct KeyCost {
  scenarios::Location location;
  std::string_view operation;
  std::string_view parameter;  // that stands for it
  double nanoseconds = 0;
};

// What the user's files hold.
struct Readings {
  void remark(const scenarios::Location& location, std::string_view text);

  std::vector<Measurement> rows;
  std::vector<KeyCost> key_costs;
  std::vector<std::string> remarks;  // "file:line: what was left out, or assumed"
};

// Adds what a file holds of use for that card, and remarks on the rest. Throws LoadError.
void read_output(std::string_view bytes, const std::string& source, const presets::Preset& card,
                 Readings& readings);

// One row for each trial, in order: the median of its repeats. A server's copy of a result counts
// only if the client's is missing.
std::vector<Measurement> merge_repeats(std::vector<Measurement> rows);

}  // namespace hcasim::tools::calibrate
