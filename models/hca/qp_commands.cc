#include "models/hca/qp_commands.h"

#include "models/hca/qp_rules.h"

namespace hcasim::hca {
namespace {

// The QP keeps its place on the stages' lists, where they will find it with nothing to do.
void reset(Core& core, QueuePair& qp) {
  ++qp.epoch;
  qp.context = {};
  qp.send = {};
  qp.receive = {};
  qp.claimed.reset();
  qp.send_flush = {};
  qp.receive_flush = {};
  qp.flush_pause = Time{0};
  core.pipeline.deadlines.set(qp, never);
  core.contexts.drop(qp.qpn);
}

// Each attribute can change only before the card has begun to rely on it.
void adopt(Core& core, QueuePair& qp, QpContext context) {
  const QpContext& old = qp.context;
  if (qp.state == QpState::reset) {
    core.translations.drop(context.send_ring);
    core.translations.drop(context.receive_queue.ring);
  } else {
    context.service = old.service;
    context.send_ring = old.send_ring;
    context.receive_queue = old.receive_queue;
    context.srq = old.srq;
  }
  if (receives_in(qp.state)) context.mtu = old.mtu;
  qp.context = context;
  qp.receive.id = qp.qpn;
  core.contexts.put(qp.qpn);

  if (qp.state == QpState::sq_error) {
    qp.send.failed = false;
    qp.send_flush = {};
  }
}

}  // namespace

CommandStatus modify_qp(Core& core, Qpn qpn, QpState to, const QpContext& context) {
  if (!core.chip.formats.locate_qp_context(qpn) && to != QpState::reset) {
    return CommandStatus::bad_index;
  }
  QueuePair& qp = core.qps.try_emplace(qpn, QueuePair{.qpn = qpn}).first->second;
  if (!may_transition(qp.state, to)) return CommandStatus::bad_state;
  // What a send error has left must be flushed before the queue runs again.
  if (qp.state == QpState::sq_error && to == QpState::rts && qp.send.started != 0) {
    return CommandStatus::bad_state;
  }

  if (to == QpState::reset) {
    reset(core, qp);
  } else if (to != QpState::error) {
    if (!has_usable_rings(context) || !core.transport->accepts(context, to)) {
      return CommandStatus::bad_parameter;
    }
    adopt(core, qp, context);
  }
  // A driver that drains a failed QP asks for the error state again, and then posts a receive.
  if (qp.state == QpState::error && to == QpState::error && qp.flush_pause != Time{0}) {
    qp.flush_pause = Time{0};
    core.resume_flushing(qp);
  }
  core.transport->on_modify(qp, to);
  core.set_state(qp, to);
  return CommandStatus::ok;
}

void reset_all_qps(Core& core) {
  for (const auto& entry : core.qps) modify_qp(core, entry.first, QpState::reset, {});
  core.transport->on_card_reset();
}

void flush_again(Core& core, Qpn qpn, WorkQueue queue) {
  QueuePair* qp = core.find_qp(qpn);
  if (qp == nullptr || qp->state != QpState::error) return;
  if (queue == WorkQueue::send) {
    qp->send_flush.asked_again = true;
    core.resume_retirement(*qp);
  } else {
    qp->receive_flush.asked_again = true;
    core.resume_flushing(*qp);
  }
}

QpProgress progress_of(const Core& core, const QueuePair& qp) {
  QpProgress progress{
      .state = qp.state,
      .sends_retired = qp.send.fetched - static_cast<std::uint32_t>(qp.send.requests.size()),
      .receives_taken = qp.receive.taken(),
      .draining = qp.state == QpState::sqd && qp.send.started != 0};
  core.transport->report_progress(qp, progress);
  return progress;
}

}  // namespace hcasim::hca
