#include "models/hca/iwarp/stack.h"

#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca::iwarp {

void Stack::tell_driver(Connection& connection, ConnectionEvent::Kind kind) const {
  connection.known_to_driver = true;
  if (handler) handler({kind, connection.id, connection.local, connection.remote, connection.peer});
}

bool Stack::take_turn(Connection& connection, Speaker speaker) {
  Outbound& outbound = connection.outbound;
  const bool is_requester = speaker == Speaker::requester;
  const bool spoke_last = outbound.speaker == speaker;
  const bool other_waits = is_requester ? !outbound.responses.empty() : outbound.requester_waits;
  const bool has_turn = outbound.mid_message ? spoke_last : !(spoke_last && other_waits);
  if (!has_turn || !connection.sender.has_room()) {
    if (is_requester) outbound.requester_waits = true;
    return false;
  }
  if (is_requester) outbound.requester_waits = false;
  outbound.speaker = speaker;
  outbound.mid_message = true;
  return true;
}

void Stack::end_message(Connection& connection) {
  connection.outbound.mid_message = false;
  connection.outbound.offset = 0;
  resume(connection);
}

void Stack::resume(Connection& connection) {
  if (connection.phase != Phase::streaming && connection.phase != Phase::draining) return;
  const Outbound& outbound = connection.outbound;
  core.resume_execution(*connection.qp);
  if (!outbound.responses.empty()) core.pipeline.to_reply.add(*connection.qp, core.chip.now());

  const bool is_quiet = !outbound.mid_message && !outbound.requester_waits &&
                        outbound.responses.empty() && outbound.reads.empty();
  if (connection.phase == Phase::draining && is_quiet) {
    connection.phase = Phase::fin_sent;
    tcp.send(connection, {}, {.fin = true});
  }
}

void Stack::wind_down(Connection& connection, ConnectionEvent::Kind kind) {
  if (connection.phase == Phase::lingering) return;
  if (connection.phase != Phase::fin_sent) tcp.send(connection, {}, {.fin = true});
  connection.phase = Phase::lingering;
  release(connection, kind);
}

void Stack::abort(Connection& connection, ConnectionEvent::Kind kind) {
  connection.receiver.acknowledgeable = connection.receiver.expected;
  tcp.send_reset(connection);
  drop(connection, kind);
}

void Stack::drop(Connection& connection, ConnectionEvent::Kind kind) {
  release(connection, kind);
  table.remove(connection);
}

void Stack::terminate(Connection& connection, const Failure& failure,
                      const fabric::Packet* offender) {
  if (connection.qp != nullptr) terminations.emit({core.chip.now(), connection.qp->qpn, failure});
  if (connection.phase == Phase::fin_sent) {
    return fail(connection, failure, ConnectionEvent::Kind::reset);
  }
  connection.receiver.acknowledgeable = connection.receiver.expected;
  const wire::Cause cause = report_for(failure).cause;
  tcp.send(connection, wire::encode_terminate(cause, offender, core.chip.simulation.buffers),
           {.push = true});
  raise_event(connection, failure);
  connection.phase = Phase::terminating;
  release(connection, ConnectionEvent::Kind::terminated);
}

void Stack::fail(Connection& connection, const Failure& failure, ConnectionEvent::Kind kind) {
  raise_event(connection, failure);
  abort(connection, kind);
}

void Stack::remove_if_done(Connection& connection) {
  const TcpReceiver& receiver = connection.receiver;
  if (connection.phase == Phase::lingering && connection.sender.unacknowledged.empty() &&
      receiver.finished && receiver.announced == receiver.expected) {
    table.remove(connection);
  }
}

void Stack::fail_request(QueuePair& qp, SendRequest& request, const Failure& failure) {
  Connection* connection = table.find(qp);
  if (connection != nullptr && !connection->outbound.failure) {
    connection->outbound.failure = failure;
  }
  core.finish(qp, request, report_for(failure).status);
}

void Stack::release(Connection& connection, ConnectionEvent::Kind kind) {
  QueuePair* qp = table.detach(connection);
  if (qp != nullptr && transmits_in(qp->state)) core.set_state(*qp, QpState::error);
  if (connection.known_to_driver) tell_driver(connection, kind);
  connection.known_to_driver = false;
}

void Stack::raise_event(const Connection& connection, const Failure& failure) {
  const QueuePair* qp = connection.qp;
  if (qp == nullptr || !receives_fpdus_in(connection.phase)) return;
  core.raise({.event = AsyncEvent{report_for(failure).event, raw(qp->qpn), event_cause(failure)}});
}

}  // namespace hcasim::hca::iwarp
