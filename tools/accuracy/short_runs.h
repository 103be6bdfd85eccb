#pragma once

#include <algorithm>
#include <cstdint>

#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::tools {

// Enough iterations for a perftest result to settle. The real programs run many more to average out
// noise, of which the model has none.
inline std::uint64_t settled_iterations(scenarios::PerftestKind test, std::uint64_t size) {
  const std::uint64_t messages = (8 << 20) / std::max<std::uint64_t>(size, 1);
  return measures_bandwidth(test) ? std::clamp<std::uint64_t>(messages, 8, 2000)
                                  : std::clamp<std::uint64_t>(messages / 8, 5, 41);
}

}  // namespace hcasim::tools
