#include "models/hca/qp_commands.h"

#include "models/hca/ib/replies.h"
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
  qp.requester = {};
  qp.responder = {};
  qp.flush_pause = Time{0};
  core.pipeline.deadlines.set(qp, never);
  core.contexts.drop(qp.qpn);
}

// Each attribute can change only before the card has begun to rely on it.
void adopt(Core& core, QueuePair& qp, QpState to, QpContext context) {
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
  core.contexts.put(qp.qpn);

  if (to == QpState::rtr) qp.responder.expected = context.receive_psn;
  if (qp.state == QpState::rtr) {
    const ib::Psn first = context.send_psn;
    qp.requester = {.next = first,
                    .cursor = first,
                    .acknowledged = first,
                    .transmitted = first,
                    .awaited = first};
  }
  if (qp.state == QpState::sq_error) {
    qp.send.failed = false;
    qp.send.flushing = false;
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
  } else if (to == QpState::error) {
    ib::abandon_reads(qp);
  } else if (is_usable(context, to)) {
    adopt(core, qp, to, context);
  } else {
    return CommandStatus::bad_parameter;
  }
  core.set_state(qp, to);
  return CommandStatus::ok;
}

void reset_all_qps(Core& core) {
  for (const auto& entry : core.qps) modify_qp(core, entry.first, QpState::reset, {});
}

QpProgress progress_of(const QueuePair& qp) {
  return {.state = qp.state,
          .next_send_psn = ib::on_wire(qp.requester.next),
          .next_receive_psn = ib::on_wire(qp.responder.expected),
          .sends_retired = qp.send.fetched - static_cast<std::uint32_t>(qp.send.requests.size()),
          .receives_taken = qp.receive.taken(),
          .draining = qp.state == QpState::sqd && qp.send.started != 0};
}

}  // namespace hcasim::hca
