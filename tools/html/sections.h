#pragma once

#include "tools/html/markup.h"
#include "tools/html/sweep_view.h"

// The parts of a scenario's report. Each is empty if the run has nothing for it.
namespace hcasim::tools::html {

// What the results come to, in words.
Html conclusion(const SweepView& view);
// How far those words can be trusted.
Html caveats(const SweepView& view);
// The part of the caveats that names cards with no published timing.
Html calibration_caveats(const Outcome& outcome);
// The headline metrics against the swept keys.
Html trends(const SweepView& view);
Html breakdown(const SweepView& view);
Html distributions(const SweepView& view);
Html sensitivity(const SweepView& view);
Html ladders(const SweepView& view);

}  // namespace hcasim::tools::html
