#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/names.h"

// How far a scenario's results depend on assumed parameters: plain data, for reports to draw.
// docs/sensitivity.md says how it is found.
namespace hcasim::tools {

enum class End { low, high };

// A parameter that a preset assumes, and that the scenario leaves as it is somewhere.
struct Assumption {
  const std::string& value_at(End end) const { return end == End::low ? low : high; }

  std::string label;  // the name, with the owner before it if another assumption has that name
  std::string owner;  // a kind of card, "host" or "fabric"
  std::string name;
  std::string value;
  std::string low;
  std::string high;
  std::vector<std::string> set_on;  // the nodes on which the scenario sets it instead
};

// One assumption, by its index, at one end of its range.
struct Shift {
  std::size_t assumption = 0;
  End end = End::low;
  auto operator<=>(const Shift&) const = default;
};

// What one run changes.
using Variant = std::vector<Shift>;

struct Range {
  double low = 0;
  double high = 0;
};

// A figure with one assumption at each of its ends. It lacks an end at which a run failed.
struct Effect {
  std::size_t assumption = 0;
  std::optional<double> at_low;
  std::optional<double> at_high;
  double swing = 0;  // from the least to the greatest of these and the nominal figure
};

// Whether the same one of two points was ahead in every run.
enum class Ranking { holds, can_tie, can_flip, tied };
sim::Names<Ranking> names(Ranking);

// What a spread has if it is of a difference.
struct Contrast {
  std::size_t reference = 0;  // the point that is subtracted
  // As a share of the reference. Absent if that is zero.
  std::optional<double> nominal_percent;
  std::optional<Range> percent;
  Ranking ranking = Ranking::holds;
  // Each shift that reverses the ranking alone; or else one set that does, the strongest first.
  std::vector<Variant> flipped_by;
};

// How one figure varies: a point's metric, or its difference from another point's.
struct Spread {
  std::string metric;
  std::size_t point = 0;
  std::optional<Contrast> contrast;
  double nominal = 0;
  Range alone;     // with one assumption shifted at a time
  Range together;  // in every run, the corners among them
  Variant lowest_at;
  Variant highest_at;
  std::vector<Effect> drivers;  // those with any effect, the widest swing first
};

// A run that gave no figures, and is in no range.
struct FailedRun {
  std::size_t point = 0;
  Variant variant;
  std::string failure;
};

struct Sensitivity {
  std::vector<Assumption> assumptions;
  std::vector<Spread> spreads;  // by metric, and then in the order of the report's rows
  std::vector<FailedRun> failed_runs;
  std::size_t runs = 0;
};

}  // namespace hcasim::tools
