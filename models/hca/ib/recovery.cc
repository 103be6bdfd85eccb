#include "models/hca/ib/recovery.h"

namespace hcasim::hca::ib {
namespace {

// Go-back-N: everything from the first unacknowledged packet will be built again.
void rewind(Core& core, QueuePair& qp) {
  RequesterState& state = qp.requester;
  ++state.attempt;
  state.cursor = state.acknowledged;
  state.awaited = state.acknowledged;
  state.retried_from = state.acknowledged;
  qp.send.next = 0;
  qp.send.packets_queued = 0;
  core.pipeline.deadlines.set(qp, never);
}

void retry(Core& core, QueuePair& qp) {
  if (qp.requester.retries >= qp.context.retry_count) {
    return give_up(core, qp, Status::retry_exc_err);
  }
  ++qp.requester.retries;
  qp.requester.refused_attempt_began = Time{-1};
  rewind(core, qp);
  core.resume_execution(qp);
}

}  // namespace

void restart_ack_timer(Core& core, QueuePair& qp) {
  const RequesterState& state = qp.requester;
  if (state.waits_for_receiver) return;
  const Time timeout = wire::ack_timeout(qp.context.timeout);
  const bool runs = state.acknowledged < state.awaited && timeout < never - core.chip.now();
  core.pipeline.deadlines.set(qp, runs ? core.chip.now() + timeout : never);
}

void on_timer(Core& core, QueuePair& qp) {
  RequesterState& state = qp.requester;
  if (!state.waits_for_receiver) {
    core.chip.counters.add(Counter::ack_timeouts);
    return retry(core, qp);
  }
  state.waits_for_receiver = false;
  state.attempt_began = core.chip.now();
  core.resume_execution(qp);
}

void on_loss(Core& core, QueuePair& qp) {
  const RequesterState& state = qp.requester;
  if (state.retried_from != state.acknowledged && !state.waits_for_receiver) retry(core, qp);
}

void on_receiver_not_ready(Core& core, QueuePair& qp, std::uint8_t timer) {
  RequesterState& state = qp.requester;
  if (state.waits_for_receiver) return;
  if (qp.context.rnr_retry != retry_for_ever) {
    if (state.rnr_retries >= qp.context.rnr_retry) {
      return give_up(core, qp, Status::rnr_retry_exc_err);
    }
    ++state.rnr_retries;
  }
  state.retries = 0;  // the peer is there
  state.refused_attempt_began = state.attempt_began;
  state.waits_for_receiver = true;
  rewind(core, qp);
  core.pipeline.deadlines.set(qp, core.chip.now() + wire::rnr_delay(timer));
}

void give_up(Core& core, QueuePair& qp, Status status) {
  SendRequest* request = qp.send.oldest_unfinished();
  if (request == nullptr || !request->on_wire) return;
  rewind(core, qp);
  core.finish(qp, *request, status);
}

}  // namespace hcasim::hca::ib
