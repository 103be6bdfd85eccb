#pragma once

#include "tools/html/markup.h"
#include "tools/html/sweep_view.h"
#include "tools/report/sheet.h"

namespace hcasim::tools::html {

// A line for each row of the sheet, up to a limit. With a `view` that compares, the headline
// metrics also show their change from the reference.
Html point_table(const Sheet& sheet, const SweepView* view = nullptr);

}  // namespace hcasim::tools::html
