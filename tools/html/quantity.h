#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/results.h"

namespace hcasim::tools::html {

// A metric, as a reader knows it.
struct Quantity {
  static Quantity of(const std::string& metric);

  std::string title() const;               // "Mean latency"
  std::string axis_title() const;          // "Mean latency (µs)"
  std::string amount(double value) const;  // "7.15 µs"

  std::string metric;
  std::string name;  // as in the middle of a sentence
  std::string_view unit;
  bool more_is_better = false;
};

// Three figures or more, and no more than three decimals.
std::string rounded(double value);

// The few metrics that a run is about: a latency and a rate, or what a script measured.
std::vector<Quantity> headline_quantities(const std::vector<scenarios::PointResult>& points);

}  // namespace hcasim::tools::html
