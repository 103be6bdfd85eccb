#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "scenarios/engine/load/study.h"
#include "tools/html/chart.h"

namespace hcasim::tools::html {

// A swept key that has more than one value.
struct SweptKey {
  SweptKey(const scenarios::Study& study, std::size_t axis_index);

  std::size_t size() const { return labels.size(); }
  bool is_numeric() const { return !numbers.empty(); }
  // "queue_depth 32"
  std::string setting(std::size_t position) const { return name + " " + labels[position]; }
  // "remote", but with the key's name if the value says nothing alone.
  std::string value_name(std::size_t position) const;
  // For a numeric key: an axis whose ticks are its values, as written.
  Scale scale() const;

  std::size_t axis;
  std::size_t stride;
  std::string name;
  std::string unit;
  std::vector<std::string> labels;
  std::vector<double> numbers;  // empty unless every value is a number, a size or a time
};

// At most `limit` of the indices below `count`, evenly spread, with the first and the last.
std::vector<std::size_t> spread_over(std::size_t count, std::size_t limit);

}  // namespace hcasim::tools::html
