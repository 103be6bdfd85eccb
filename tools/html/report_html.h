#pragma once

#include <string>

#include "tools/report/outcome.h"
#include "tools/report/sheet.h"

// The text of report.html, which docs/report.md describes.
namespace hcasim::tools {

// For a scenario. `sheet` is that of the outcome.
std::string report_html(const Outcome& outcome, const Sheet& sheet);
// For `exec` and `validate`.
std::string report_html(const Sheet& sheet);

}  // namespace hcasim::tools
