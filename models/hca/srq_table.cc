#include "models/hca/srq_table.h"

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

CommandStatus SrqTable::create(Srqn srqn, const SrqContext& context) {
  if (!is_usable(context.queue.ring)) return CommandStatus::bad_parameter;
  if (find(srqn) != nullptr) return CommandStatus::bad_state;
  srqs_[srqn].context = context;
  srqs_[srqn].queue.id = srqn;
  translations_.drop(context.queue.ring);
  return CommandStatus::ok;
}

CommandStatus SrqTable::destroy(Srqn srqn) {
  if (find(srqn) == nullptr) return CommandStatus::bad_state;
  srqs_.at(srqn) = {};
  return CommandStatus::ok;
}

CommandStatus SrqTable::arm(Srqn srqn, std::uint32_t limit) {
  const SrqContext* context = find(srqn);
  if (context == nullptr) return CommandStatus::bad_state;
  if (limit >= context->queue.ring.entries) return CommandStatus::bad_parameter;
  srqs_.at(srqn).limit = limit;
  return CommandStatus::ok;
}

void SrqTable::credit(Srqn srqn, const ReceiveDoorbell& doorbell) {
  const SrqContext* context = find(srqn);
  if (context == nullptr || context->doorbell_page != doorbell.page) return;
  srqs_.at(srqn).queue.credit(context->queue.ring, doorbell);
}

SrqProgress SrqTable::query(Srqn srqn) const {
  if (find(srqn) == nullptr) return {};
  const Srq& srq = srqs_.at(srqn);
  return {.broken = srq.broken, .limit = srq.limit, .receives_taken = srq.queue.taken()};
}

void SrqTable::clear() {
  for (auto& entry : srqs_) entry.second = {};
}

const SrqContext* SrqTable::find(Srqn srqn) const {
  const auto found = srqs_.find(srqn);
  return found == srqs_.end() || !found->second.context ? nullptr : &*found->second.context;
}

ReceiveSearch SrqTable::take(Turn& turn, Srqn srqn, Time asked_at, Receive& receive) {
  if (find(srqn) == nullptr) return ReceiveSearch::unreachable;
  Srq& srq = srqs_.at(srqn);
  if (srq.broken) return ReceiveSearch::unreachable;

  const ReceiveSearch search = take_from(turn, srq, asked_at, receive);
  if (search == ReceiveSearch::unreachable) {
    srq.broken = true;
    raise(EventType::srq_err, srqn);
  } else if (search == ReceiveSearch::found && srq.queue.left() < srq.limit) {
    srq.limit = 0;
    raise(EventType::srq_limit_reached, srqn);
  }
  return search;
}

// Software may have posted more since the card last looked, so the limit needs a fresh count.
ReceiveSearch SrqTable::take_from(Turn& turn, Srq& srq, Time asked_at, Receive& receive) {
  const ReceiveQueueContext& context = srq.context->queue;
  if (srq.limit != 0 && srq.queue.left() <= srq.limit) {
    const Progress progress = fetcher_.recount(turn, srq.queue, context, asked_at);
    if (progress == Progress::stalled) return ReceiveSearch::stalled;
    if (progress == Progress::refused) return ReceiveSearch::unreachable;
  }
  return fetcher_.take(turn, srq.queue, context, asked_at, receive);
}

void SrqTable::raise(EventType type, Srqn srqn) {
  pipeline_.raise({.event = AsyncEvent{type, raw(srqn)}}, chip_.now());
}

}  // namespace hcasim::hca
