#include "driver_shim/checker/finding.h"

#include <fmt/format.h>

namespace hcasim::checker {

std::string to_string(const Finding& finding) {
  return fmt::format(
      "{}: {} (on {}, {}at cycle {})", sim::name_of(finding.rule), finding.message, finding.node,
      finding.count > 1 ? fmt::format("{} times, first ", finding.count) : "", finding.cycle);
}

}  // namespace hcasim::checker
