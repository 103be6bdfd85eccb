#include "driver_shim/checker/record_book.h"

#include <fmt/format.h>

#include "driver_shim/checker/shadow.h"

namespace hcasim::checker {
namespace {

// A QP's records are all entered under its send queue.
std::string holder_name(QueueId queue) {
  return queue.kind == QueueKind::send ? fmt::format("QP {:#x}", queue.number) : name_of(queue);
}

}  // namespace

// Unless they have been reported the entries are apart, so only the last before its end can reach
// it.
const RecordBook::Entry* RecordBook::overlapping(verbs::ContextId context,
                                                 const Record& record) const {
  const auto after = entries_.lower_bound({context, record.address + record.bytes});
  if (after == entries_.begin()) return nullptr;
  const auto& [place, entry] = *std::prev(after);
  return place.first == context && place.second + entry.bytes > record.address ? &entry : nullptr;
}

void RecordBook::enter(Reporter& reporter, verbs::ContextId context, QueueId queue,
                       const Records& records) {
  for (const Record& record : records) {
    if (const Entry* other = overlapping(context, record)) {
      reporter.report({Rule::doorbell_record_invalid, queue, std::nullopt,
                       fmt::format("{} was given a doorbell record that {} is using",
                                   holder_name(queue), holder_name(other->queue)),
                       "a record of its own"});
    }
    by_queue_.emplace(queue, entries_.insert({{context, record.address}, {queue, record.bytes}}));
  }
}

void RecordBook::strike(QueueId queue) {
  const auto [first, last] = by_queue_.equal_range(queue);
  for (auto held = first; held != last; ++held) entries_.erase(held->second);
  by_queue_.erase(first, last);
}

}  // namespace hcasim::checker
