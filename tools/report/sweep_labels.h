#pragma once

#include <cstddef>
#include <string>

#include "scenarios/engine/load/study.h"

namespace hcasim::tools {

// How tables name the points of a sweep. They have a row for each value of one swept key (the
// compared key, or else the last), in a group for each combination of the others.
class SweepLabels {
 public:
  explicit SweepLabels(const scenarios::Study& study);

  std::size_t row_axis() const { return row_axis_; }
  bool compares() const { return compares_; }

  std::string short_name(std::size_t axis) const;
  std::string row_heading() const;
  std::string row(std::size_t point) const;
  std::string group(std::size_t point) const;  // empty if there is only one

 private:
  const scenarios::Study& study_;
  std::size_t row_axis_ = 0;
  bool compares_ = false;
};

}  // namespace hcasim::tools
