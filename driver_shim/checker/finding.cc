#include "driver_shim/checker/finding.h"

#include <fmt/format.h>

#include <utility>

#include "driver_shim/checker/inspector.h"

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

Finding finding_of(Breach breach, std::string node, std::int64_t cycle) {
  Finding finding{.rule = breach.rule,
                  .message = std::move(breach.message),
                  .node = std::move(node),
                  .wqe = breach.slot,
                  .cycle = cycle,
                  .expected = std::move(breach.expected),
                  .fields = std::move(breach.fields)};
  switch (breach.queue.kind) {
    case QueueKind::send:
    case QueueKind::receive: finding.qp = breach.queue.number; break;
    case QueueKind::shared_receive: finding.srq = breach.queue.number; break;
    case QueueKind::completion: finding.cq = breach.queue.number; break;
  }
  // Roles are only a means of marking, and results.json does not hold them.
  for (Field& field : finding.fields) {
    field.role = Role::other;
    field.entry = 0;
  }
  return finding;
}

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
