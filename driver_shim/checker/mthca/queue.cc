#include "driver_shim/checker/mthca/queue.h"

namespace hcasim::mthca::inspection {
namespace {

std::string subject_of(QueueId queue, std::optional<std::uint32_t> slot) {
  using enum verbs::QueueKind;
  if (queue.kind == completion) {
    return fmt::format("{}CQ {:#x}", slot ? fmt::format("CQE {} of ", *slot) : "", queue.number);
  }
  const std::string owner =
      fmt::format("{} {:#x}", queue.kind == shared_receive ? "SRQ" : "QP", queue.number);
  const std::string_view kind = queue.kind == send ? "send" : "receive";
  if (slot) return fmt::format("{} WQE {} of {}", kind, *slot, owner);
  return queue.kind == shared_receive ? owner : fmt::format("the {} queue of {}", kind, owner);
}

}  // namespace

void Queue::report(Rule rule, std::optional<std::uint32_t> slot, std::string_view message,
                   std::string expected, Fields fields) const {
  setting_.reporter.report({rule, id_, slot, fmt::format("{} {}", subject_of(id_, slot), message),
                            std::move(expected), std::move(fields)});
}

void Queue::check_label(const DoorbellRecord& record, RecordType type, Rule rule) const {
  const bool is_own = record.get<DoorbellRecord::number>() == id_.number;
  if (is_own && record.get<DoorbellRecord::type>() == type) return;
  report(rule, {}, "has a doorbell record that names another queue or type",
         fmt::format("number {:#x} and type {}", id_.number, raw(type)),
         marked(describe(record), is_own ? "record.type" : "record.number"));
}

}  // namespace hcasim::mthca::inspection
