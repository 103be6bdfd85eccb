#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/report/outcome.h"

namespace hcasim::tools {

struct ListedScenario {
  const Outcome* outcome = nullptr;
  std::filesystem::path folder;  // of its own reports, relative to the overview
};

// The report.html of a run of several scenarios: what each came to, and a link to its report.
std::string overview_html(const std::vector<ListedScenario>& scenarios);

}  // namespace hcasim::tools
