#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/report/outcome.h"
#include "tools/report/table.h"

namespace hcasim::tools {

// The tables of a scenario with several points. Each has a row for each value of one swept key
// (the compared key, or else the last), in a group for each combination of the others.
class SweepTables {
 public:
  // `marks` has, for each point, what to put after its label.
  SweepTables(const Outcome& outcome, std::vector<std::string> marks);

  std::string metrics() const;
  std::string breakdown() const;  // empty if no point has one
  // What the differences are from; empty if there are none.
  std::string reference() const;

 private:
  template <typename Cells>
  std::string render(std::vector<Column> columns, const Cells& cells_of) const;
  std::string group_heading(std::size_t point) const;
  std::string short_name(std::size_t axis) const;

  const Outcome& outcome_;
  const scenarios::Study& study_;
  std::vector<std::string> marks_;
  std::size_t row_axis_ = 0;
  bool compares_ = false;
};

}  // namespace hcasim::tools
