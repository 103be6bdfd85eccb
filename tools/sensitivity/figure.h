#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tools/report/outcome.h"
#include "tools/sensitivity/trials.h"

namespace hcasim::tools {

// A figure in one run.
struct Reading {
  // -1 or 1, or 0 for a difference that reports show as 0.0%.
  int side() const;

  double value = 0;
  std::optional<double> percent;  // of a difference, unless its reference is zero
};

// A point's metric, less that of a reference if it has one.
struct Figure {
  void ask(Trials& trials, const Variant& variant) const;
  // Nothing if a run failed.
  std::optional<Reading> read(const Trials& trials, const Variant& variant) const;
  bool operator==(const Figure&) const = default;

  std::string metric;
  std::size_t point = 0;
  std::optional<std::size_t> reference;
};

// With `compare`: each difference that the report shows, and those between neighbours in the
// ranking, of which one must change sign if the ranking changes. Without: the main metrics.
// Points that failed have none.
std::vector<Figure> choose_figures(const Outcome& outcome);

}  // namespace hcasim::tools
