#include "models/hca/stages/completion_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

CompletionStage::CompletionStage(Core& core) : PipelineStage{core, Block::completion} {
  pipeline_.send_completions.set_consumer(*this);
  pipeline_.receive_completions.set_consumer(*this);
}

CommandStatus CompletionStage::create(Cqn cqn, const CqContext& context) {
  if (!is_usable(context.ring)) return CommandStatus::bad_parameter;
  if (!cqs_.try_emplace(cqn, CompletionQueue{cqn, context}).second) return CommandStatus::bad_state;
  core_.translations.drop(context.ring);
  return CommandStatus::ok;
}

CommandStatus CompletionStage::destroy(Cqn cqn) {
  const CompletionQueue* cq = find(cqn);
  if (cq == nullptr) return CommandStatus::bad_state;
  announcements_.erase({cq->announce_at, cqn});
  cancel_resize(cqn);
  cqs_.erase(cqn);
  return CommandStatus::ok;
}

void CompletionStage::clear() {
  while (!cqs_.empty()) destroy(cqs_.begin()->first);
}

CommandStatus CompletionStage::moderate(Cqn cqn, CqModeration moderation) {
  CompletionQueue* cq = find(cqn);
  if (cq == nullptr) return CommandStatus::bad_state;
  cq->context.moderation = moderation;
  return CommandStatus::ok;
}

CompletionStage::CompletionQueue* CompletionStage::find(Cqn cqn) {
  const auto found = cqs_.find(cqn);
  return found == cqs_.end() ? nullptr : &found->second;
}

CompletionStage::CompletionQueue* CompletionStage::find(DoorbellPage page, Cqn cqn) {
  CompletionQueue* cq = find(cqn);
  return cq != nullptr && cq->context.doorbell_page == page ? cq : nullptr;
}

void CompletionStage::advance(DoorbellPage page, Cqn cqn, std::uint32_t count) {
  if (CompletionQueue* cq = find(page, cqn)) cq->consumed += std::min(count, cq->unread());
}

std::uint32_t CompletionStage::unread_by(const CompletionQueue& cq,
                                         const sim::BufferRef& record) const {
  return chip_.formats.completions_unread(cq.context, record->bytes().first(Formats::record_bytes),
                                          cq.counter());
}

void CompletionStage::tick(Time now) {
  finish_arm_reads(now);
  while (!announcements_.empty() && announcements_.begin()->first <= now) {
    notify(cqs_.at(announcements_.begin()->second), Turn{now});
  }
  if (is_busy(now) || waits_for_resize_) return;
  if (source_ == nullptr) {
    sim::Fifo<PendingCompletion>& source = choose_source();
    if (source.ready_at() > now) return;
    source_ = &source;
    began_ = now;
  }

  const PendingCompletion& pending = source_->front();
  QueuePair* qp = pending.qp.get();
  if (qp != nullptr && !serve(*qp, pending, now)) return;
  std::exchange(source_, nullptr)->pop();
  stay_busy(now, chip_.config.completion);
}

Time CompletionStage::next_wake() const {
  const Time announcement = std::min(announcements_.empty() ? never : announcements_.begin()->first,
                                     arm_reads_.empty() ? never : arm_reads_.front().arrival);
  if (waits_for_resize_) return announcement;
  const Time ready =
      std::min(pipeline_.send_completions.ready_at(), pipeline_.receive_completions.ready_at());
  return std::min(announcement, when_free(ready));
}

bool CompletionStage::serve(QueuePair& qp, const PendingCompletion& pending, Time now) {
  if (pending.event) {
    core_.raise({.event = AsyncEvent{*pending.event, raw(qp.qpn)}});
    return true;
  }
  CompletionQueue* cq = find(pending.cq);
  waits_for_resize_ = cq != nullptr && cq->resize;
  if (waits_for_resize_) return false;

  Turn turn{now, pending.work,
            pending.completion.is_send ? sim::Leg::send_completion : sim::Leg::execution};
  const Progress progress =
      cq == nullptr ? Progress::refused : write(turn, *cq, pending.completion);
  if (progress == Progress::stalled) stall(turn);
  if (progress == Progress::refused) core_.fail(qp, EventType::qp_fatal);
  return progress != Progress::stalled;
}

// Two FIFOs, so that a receive which waits for an invalidation holds up no send. A send wins
// a tie, so that an error is reported before the flush that it causes.
sim::Fifo<PendingCompletion>& CompletionStage::choose_source() {
  const bool send_is_older =
      pipeline_.send_completions.ready_at() <= pipeline_.receive_completions.ready_at();
  return send_is_older ? pipeline_.send_completions : pipeline_.receive_completions;
}

Progress CompletionStage::write(Turn& turn, CompletionQueue& cq, Completion completion) {
  if (cq.broken) return Progress::refused;
  const Ring& ring = cq.context.ring;
  SlotRun slot{cq.context.ignore_overrun ? Progress::done : find_room(turn, cq)};
  if (slot.progress == Progress::done) slot = core_.mover.locate(turn, ring, cq.counter());
  if (slot.progress == Progress::refused) {
    cq.broken = true;
    core_.raise({.event = AsyncEvent{EventType::cq_err, raw(cq.cqn)}});
  }
  if (slot.progress != Progress::done) return slot.progress;

  completion.cycle = chip_.cycle();
  sim::BufferRef buffer = chip_.simulation.buffers.take();
  chip_.formats.encode_completion(cq.context, cq.counter(), completion,
                                  buffer->bytes().first(ring.stride));
  // Behind data, a CQE would have gained nothing by being ready sooner.
  const Time sent = std::max(turn.now, chip_.pcie.writes_sent_at());
  const Time visible = chip_.pcie.write(slot.address, std::move(buffer), 0, ring.stride);
  chip_.trace(turn, sim::Step::cqe_write, sent, visible);

  const bool solicited =
      (completion.solicited && !completion.is_send) || completion.status != Status::success;
  if (solicited) cq.last_solicited = cq.produced;
  ++cq.produced;
  chip_.counters.add_completion(completion.is_send, completion.status);
  if (cq.arming == Arming::any || (cq.arming == Arming::solicited && solicited)) announce(cq, turn);
  return Progress::done;
}

// The consumer's record is read in the background once the queue seems half full. The queue has
// overrun only if a read made for this very completion shows it full.
Progress CompletionStage::find_room(Turn& turn, CompletionQueue& cq) {
  if (cq.record && cq.record_arrival <= turn.now) {
    cq.consumed = cq.produced - unread_by(cq, cq.record);
    cq.record.reset();
  }

  const std::uint32_t entries = cq.context.ring.entries - cq.context.spare_entries;
  const std::uint32_t unread = cq.unread();
  const bool is_current = !reads_records() || (!cq.record && cq.record_asked_at >= began_);
  if (unread >= entries / 2 && !cq.record && !is_current) {
    cq.record = chip_.simulation.buffers.take();
    cq.record_asked_at = turn.now;
    cq.record_arrival = chip_.pcie.read(cq.context.record, cq.record, 0, Formats::record_bytes);
  }
  if (unread < entries) return Progress::done;
  if (is_current) {
    chip_.counters.add(Counter::cq_overruns);
    return Progress::refused;
  }
  turn.retry_at = cq.record_arrival;
  chip_.trace(turn, sim::Step::cq_record_read, turn.now, cq.record_arrival);
  return Progress::stalled;
}

}  // namespace hcasim::hca
