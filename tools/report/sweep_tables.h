#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/report/outcome.h"
#include "tools/report/sweep_labels.h"
#include "tools/report/table.h"

namespace hcasim::tools {

// The tables of a scenario with several points.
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

  const Outcome& outcome_;
  const scenarios::Study& study_;
  std::vector<std::string> marks_;
  SweepLabels labels_;
};

// The metrics for which the tables show a change from the reference.
std::vector<std::string> compared_metrics(const Outcome& outcome);

}  // namespace hcasim::tools
