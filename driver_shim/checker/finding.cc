#include "driver_shim/checker/finding.h"

#include <fmt/format.h>

namespace hcasim::checker {

std::string to_string(const Finding& finding) {
  return fmt::format(
      "{}: {} (on {}, {}at cycle {})", sim::name_of(finding.rule), finding.message, finding.node,
      finding.count > 1 ? fmt::format("{} times, first ", finding.count) : "", finding.cycle);
}

std::string in_full(const Finding& finding) {
  std::string text = to_string(finding) + '\n';
  if (!finding.expected.empty()) text += fmt::format("  expected: {}\n", finding.expected);
  if (!finding.caller.empty()) text += fmt::format("  called from: {}\n", finding.caller);
  return text + to_string(finding.fields);
}

}  // namespace hcasim::checker
