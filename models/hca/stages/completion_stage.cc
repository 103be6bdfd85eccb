#include "models/hca/stages/completion_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca {
namespace {

constexpr std::uint32_t index_mask = 0xff'ffff;

}  // namespace

CompletionStage::CompletionStage(Core& core) : PipelineStage{core} {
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
  return cqs_.erase(cqn) != 0 ? CommandStatus::ok : CommandStatus::bad_state;
}

void CompletionStage::arm(DoorbellPage page, Cqn cqn, bool solicited_only,
                          std::uint32_t consumer_index) {
  const auto found = cqs_.find(cqn);
  if (found == cqs_.end() || found->second.context.doorbell_page != page) return;
  CompletionQueue& cq = found->second;
  cq.arming = std::max(cq.arming, solicited_only ? Arming::solicited : Arming::any);

  // An entry that software had not yet seen when it rang must not be missed.
  const std::uint32_t unseen = (cq.produced - consumer_index) & index_mask;
  const bool unseen_solicited = cq.last_solicited && cq.produced - *cq.last_solicited <= unseen;
  if (solicited_only ? unseen_solicited : unseen != 0) notify(cq, Turn{chip_.now()});
}

void CompletionStage::tick(Time now) {
  if (is_busy(now)) return;
  if (source_ == nullptr) {
    sim::Fifo<PendingCompletion>& source = choose_source();
    if (source.ready_at() > now) return;
    source_ = &source;
    began_ = now;
  }

  const PendingCompletion& pending = source_->front();
  if (QueuePair* qp = pending.qp.get()) {
    const bool is_send = pending.completion.is_send;
    Turn turn{now, pending.work, is_send ? sim::Leg::send_completion : sim::Leg::execution};
    const auto cq = cqs_.find(is_send ? qp->context.send_cq : qp->context.receive_cq);
    const Progress progress =
        cq == cqs_.end() ? Progress::refused : write(turn, cq->second, pending.completion);
    if (progress == Progress::stalled) return stall(turn);
    if (progress == Progress::refused) core_.fail(*qp, EventType::qp_fatal);
  }
  std::exchange(source_, nullptr)->pop();
  stay_busy(now, chip_.config.completion);
}

Time CompletionStage::next_wake() const {
  return when_free(
      std::min(pipeline_.send_completions.ready_at(), pipeline_.receive_completions.ready_at()));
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
  if (slot.progress == Progress::done) slot = core_.translations.locate(turn, ring, cq.produced);
  if (slot.progress == Progress::refused) {
    cq.broken = true;
    core_.raise({.event = AsyncEvent{EventType::cq_err, raw(cq.cqn)}});
  }
  if (slot.progress != Progress::done) return slot.progress;

  completion.cycle = chip_.cycle();
  sim::BufferRef buffer = chip_.simulation.buffers.take();
  chip_.formats.encode_completion(cq.context, cq.produced, completion,
                                  buffer->bytes().first(ring.stride));
  // Behind data, a CQE would have gained nothing by being ready sooner.
  const Time sent = std::max(turn.now, chip_.pcie.writes_sent_at());
  const Time visible = chip_.pcie.write(slot.address, std::move(buffer), 0, ring.stride);
  chip_.trace(turn, sim::Activity::pcie, sent, visible);

  const bool solicited = completion.solicited || completion.status != Status::success;
  if (solicited) cq.last_solicited = cq.produced;
  ++cq.produced;
  if (cq.arming == Arming::any || (cq.arming == Arming::solicited && solicited)) notify(cq, turn);
  return Progress::done;
}

// The consumer's record is read in the background once the queue seems half full. The queue has
// overrun only if a read made for this very completion shows it full.
Progress CompletionStage::find_room(Turn& turn, CompletionQueue& cq) {
  if (cq.record && cq.record_arrival <= turn.now) {
    const ConstBytes record = cq.record->bytes().first(Formats::record_bytes);
    cq.consumed = cq.produced - chip_.formats.completions_unread(record, cq.produced);
    cq.record.reset();
  }

  const std::uint32_t entries = cq.context.ring.entries;
  const std::uint32_t unread = cq.produced - cq.consumed;
  const bool is_current = !cq.record && cq.record_asked_at >= began_;
  if (unread >= entries / 2 && !cq.record && !is_current) {
    cq.record = chip_.simulation.buffers.take();
    cq.record_asked_at = turn.now;
    cq.record_arrival = chip_.pcie.read(cq.context.record, cq.record, 0, Formats::record_bytes);
  }
  if (unread < entries) return Progress::done;
  if (is_current) return Progress::refused;
  turn.retry_at = cq.record_arrival;
  chip_.trace(turn, sim::Activity::pcie, turn.now, cq.record_arrival);
  return Progress::stalled;
}

void CompletionStage::notify(CompletionQueue& cq, const Turn& turn) {
  cq.arming = Arming::none;
  core_.raise({cq.context.eq, CompletionEvent{cq.cqn}, turn.work, turn.leg});
}

}  // namespace hcasim::hca
