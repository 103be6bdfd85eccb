#pragma once

#include <string>
#include <vector>

#include "tools/accuracy/catalogue.h"
#include "tools/report/table.h"

// The results as cells of text, for the terminal and for the page.
namespace hcasim::tools::accuracy {

struct Grid {
  std::string for_terminal() const;
  std::string for_markdown() const;

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

// Each row of a series that has been simulated.
Grid series_grid(const Series& series);
// The errors of the groups that have a target, and whether it is met.
Grid targets_grid(const Catalogue& catalogue);
// The errors of the other groups.
Grid groups_grid(const Catalogue& catalogue);
Grid contrasts_grid(const Catalogue& catalogue);
// The rows that cannot be simulated, and why.
Grid skipped_grid(const Catalogue& catalogue);

// "1.4%"
std::string format_percent(double value);

}  // namespace hcasim::tools::accuracy
