#include "driver_shim/checker/finding.h"

#include <fmt/format.h>

namespace hcasim::checker {
namespace {

std::string whereabouts(const Finding& finding) {
  std::string place = finding.node;
  if (finding.qp) place += fmt::format(", QP {:#x}", *finding.qp);
  if (finding.srq) place += fmt::format(", SRQ {:#x}", *finding.srq);
  if (finding.cq) place += fmt::format(", CQ {:#x}", *finding.cq);
  if (finding.wqe) place += fmt::format(", slot {}", *finding.wqe);
  return place;
}

}  // namespace

std::string to_string(const Finding& finding) {
  return fmt::format("{}: {} (on {}, {}at cycle {})", sim::name_of(finding.rule), finding.message,
                     whereabouts(finding),
                     finding.count > 1 ? fmt::format("{} times, first ", finding.count) : "",
                     finding.cycle);
}

std::string in_full(const Finding& finding) {
  std::string text = to_string(finding) + '\n';
  if (!finding.expected.empty()) text += fmt::format("  expected: {}\n", finding.expected);
  if (!finding.caller.empty()) text += fmt::format("  called from: {}\n", finding.caller);
  return text + to_string(finding.fields);
}

}  // namespace hcasim::checker
