#include "models/hca/stages/retire_stage.h"

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

RetireStage::RetireStage(Core& core) : PipelineStage{core, Block::retire} {
  pipeline_.to_retire.set_consumer(*this);
  pipeline_.send_completions.add_producer(*this);
}

void RetireStage::tick(Time now) {
  if (is_busy(now) || pipeline_.send_completions.full()) return;
  if (pipeline_.to_retire.ready_at() > now) return;
  QueuePair& qp = pipeline_.to_retire.front();
  pipeline_.to_retire.pop();
  if (qp.send.has_drain_to_report()) {
    report_drained(qp, now);
  } else if (qp.send_flush.asked_again) {
    report_flush_again(qp, now);
  } else if (!qp.send.requests.empty()) {
    retire(qp, now);
  }
  stay_busy(now, chip_.config.retire);
}

Time RetireStage::next_wake() const {
  return pipeline_.send_completions.full() ? never : when_free(pipeline_.to_retire.ready_at());
}

void RetireStage::retire(QueuePair& qp, Time now) {
  SendQueue& send = qp.send;
  const SendRequest& request = send.requests.front();
  if (!request.finished && !flushes_sends_in(qp.state)) return;

  Flush& flush = qp.send_flush;
  Status status = request.finished ? request.status : flush.first_status;
  if (flush.reported) status = Status::wr_flush_err;
  const FlushStyle style = chip_.traits().flush_style;
  const bool is_covered = flush.reported && style == FlushStyle::once;
  if (status == Status::success ? request.wqe.signaled : !is_covered) {
    report(qp, request, status, now);
  }
  send.retire();

  if (status != Status::success) {
    flush.reported = true;
    if (style == FlushStyle::counted) send.discard();
    // An unreliable QP can still receive.
    const bool all_of_it = is_reliable(qp.context.service) || qp.state == QpState::error;
    core_.set_state(qp, all_of_it ? QpState::error : QpState::sq_error);
  }
  core_.resume_retirement(qp);
  core_.resume_fetching(qp);
}

void RetireStage::report(QueuePair& qp, const SendRequest& request, Status status, Time now) {
  const Turn turn = core_.turn_for(qp, request.counter, sim::Leg::send_completion);
  const Time retired = chip_.after(now, chip_.config.retire.latency);
  const Time built = chip_.after(retired, chip_.config.completion.latency);
  chip_.trace(turn, sim::Step::retire, now, built);
  Completion completion{.qpn = qp.qpn,
                        .is_send = true,
                        .opcode = request.wqe.opcode,
                        .status = status,
                        .wqe_index = request.position,
                        .byte_count = request.length,
                        .solicited = request.wqe.solicited,
                        .wqe_address = qp.context.send_ring.offset_of(request.position),
                        .user_context = qp.context.user_context};
  if (status != Status::success && chip_.traits().flush_style == FlushStyle::counted) {
    completion.doorbells_after = qp.send.chains_announced - request.doorbell - 1;
  }
  pipeline_.send_completions.push({QpRef{qp}, qp.context.send_cq, completion, turn.work}, built);
}

// Software finds the WQEs from its own tail, so the card need not have fetched any.
void RetireStage::report_flush_again(QueuePair& qp, Time now) {
  Flush& flush = qp.send_flush;
  flush.asked_again = false;
  const bool is_about_to_report = !flush.reported && !qp.send.requests.empty();
  if (!is_about_to_report && qp.context.send_ring.entries != 0) {
    flush.reported = true;
    report(qp, {.counter = qp.send.fetched, .position = qp.send.position}, Status::wr_flush_err,
           now);
  }
  core_.resume_retirement(qp);
}

void RetireStage::report_drained(QueuePair& qp, Time now) {
  qp.send.reports_drain = false;
  pipeline_.send_completions.push({.qp = QpRef{qp}, .event = EventType::sq_drained},
                                  chip_.after(now, chip_.config.retire.latency));
}

}  // namespace hcasim::hca
