#include "models/hca/stages/flush_stage.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace hcasim::hca {
namespace {

constexpr Time shortest_pause = std::chrono::microseconds{10};
constexpr Time longest_pause = std::chrono::milliseconds{10};

}  // namespace

FlushStage::FlushStage(Core& core) : PipelineStage{core, Block::flush} {
  pipeline_.to_flush.set_consumer(*this);
  pipeline_.receive_completions.add_producer(*this);
}

void FlushStage::tick(Time now) {
  if (is_busy(now) || pipeline_.receive_completions.full()) return;
  if (pipeline_.to_flush.ready_at() > now) return;
  QueuePair& qp = pipeline_.to_flush.front();
  if (qp.state != QpState::error) return pipeline_.to_flush.pop();
  if (qp.context.srq && !qp.claimed) return leave_srq(qp, now);

  Flush& flush = qp.receive_flush;
  if (std::exchange(flush.asked_again, false) && flush.reported) {
    // Software finds the WQEs from its own tail, so the card need not fetch any.
    qp.claimed = Claim{.wqe = {.slot = qp.receive.next_slot}, .cq = qp.context.receive_cq};
  } else if (flush.reported && chip_.traits().flush_style == FlushStyle::once) {
    return pipeline_.to_flush.pop();
  }

  Turn turn{now};
  const ReceiveSearch search = core_.claim_receive(turn, qp, std::nullopt, qp.flush_asked_at);
  if (search == ReceiveSearch::stalled) return stall(turn);
  pipeline_.to_flush.pop();
  if (search == ReceiveSearch::found) {
    const Status status = flush.reported ? Status::wr_flush_err : flush.first_status;
    // It takes as long to retire as a send, and so cannot overtake the one that failed.
    core_.complete_receive(qp, {.opcode = Opcode::send, .status = status}, turn,
                           chip_.after(now, chip_.config.retire.latency));
    qp.flush_pause = Time{0};
    pipeline_.to_flush.add(qp, now);
  } else if (search == ReceiveSearch::empty && qp.context.receive_queue.ring.entries != 0 &&
             chip_.traits().receive_notice != ReceiveNotice::doorbell) {
    look_again_later(qp, now);
  }
  stay_busy(now, chip_.config.retire);
}

Time FlushStage::next_wake() const {
  return pipeline_.receive_completions.full() ? never : when_free(pipeline_.to_flush.ready_at());
}

// What is left in an SRQ is for its other QPs.
void FlushStage::leave_srq(QueuePair& qp, Time now) {
  pipeline_.to_flush.pop();
  pipeline_.receive_completions.push({.qp = QpRef{qp}, .event = EventType::qp_last_wqe_reached},
                                     chip_.after(now, chip_.config.retire.latency));
  stay_busy(now, chip_.config.retire);
}

void FlushStage::look_again_later(QueuePair& qp, Time now) {
  qp.flush_pause = std::clamp(2 * qp.flush_pause, shortest_pause, longest_pause);
  pipeline_.deadlines.set(qp, now + qp.flush_pause);
}

}  // namespace hcasim::hca
