#include "models/hca/ib/responder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "models/hca/ib/addressing.h"
#include "models/hca/ib/execution.h"
#include "models/hca/ib/replies.h"

namespace hcasim::hca::ib {
namespace {

using wire::NakCode;

// How a fault that ends the connection is reported.
struct Report {
  std::optional<std::uint8_t> syndrome;
  Status receive_status;  // if a receive has been claimed
  std::optional<EventType> event;
};

std::optional<std::uint8_t> answer_to_refused_invalidate(RefusedInvalidate policy) {
  if (policy == RefusedInvalidate::silence) return std::nullopt;
  return policy == RefusedInvalidate::nak ? nak_syndrome(NakCode::remote_access_error)
                                          : wire::ack_syndrome();
}

Report report_for(Outcome fault, const Config& config, const QueuePair& qp) {
  switch (fault) {
    case Outcome::access_error:
      return {nak_syndrome(NakCode::remote_access_error), Status::loc_access_err,
              EventType::qp_access_err};
    case Outcome::receive_too_short:
      return {nak_syndrome(NakCode::invalid_request), Status::loc_len_err, std::nullopt};
    case Outcome::receive_not_writable:
      return {nak_syndrome(NakCode::remote_operational_error), Status::loc_prot_err, std::nullopt};
    case Outcome::receive_queue_unreachable:
      return {nak_syndrome(NakCode::remote_operational_error), Status::loc_qp_op_err,
              EventType::qp_fatal};
    case Outcome::invalidate_refused:
      return {answer_to_refused_invalidate(config.refused_invalidate), Status::rem_inv_req_err,
              std::nullopt};
    case Outcome::injected_fault:
      return {nak_syndrome(NakCode::remote_operational_error), qp.claimed->fault, std::nullopt};
    default:
      return {nak_syndrome(NakCode::invalid_request), Status::rem_inv_req_err,
              EventType::qp_req_err};
  }
}

void send_nak(Core& core, QueuePair& qp, std::uint8_t syndrome) {
  qp.responder.nak_sent = true;
  queue_reply(core, qp,
              {.psn = qp.responder.expected, .syndrome = syndrome, .ready = core.chip.now()});
}

// Replies that are already owed still go out, ahead of the NAK.
void break_connection(Core& core, const Turn& turn, QueuePair& qp, Outcome fault) {
  const Report report = report_for(fault, core.chip.config, qp);
  if (fault == Outcome::access_error) core.chip.counters.add(Counter::access_errors_received);
  if (fault == Outcome::invalid_request) core.chip.counters.add(Counter::invalid_requests_received);
  if (report.syndrome && is_reliable(qp.context.service)) send_nak(core, qp, *report.syndrome);
  if (qp.claimed) {
    core.complete_receive(qp, {.opcode = Opcode::send, .status = report.receive_status}, turn,
                          turn.now);
  }
  if (report.event) core.fail(qp, *report.event);
  core.set_state(qp, QpState::error);
}

// A duplicate changes nothing: a repeated send-with-invalidate must not kill a key that has been
// registered since. Only a read is done again, with its key checked again.
void on_duplicate(Core& core, const Turn& turn, QueuePair& qp, const wire::Headers& headers,
                  Psn psn) {
  const ResponderState& state = qp.responder;
  Reply reply{.psn = psn, .ready = turn.now, .work = turn.work};
  if (headers.operation == wire::Operation::read_request) {
    reply.operation = wire::Operation::read_response;
    reply.source = {headers.address, headers.dma_length, Key{headers.rkey}};
    const bool was_asked_before =
        psn + packets_for(headers.dma_length, qp.context.mtu) <= state.expected;
    const std::optional<Pd> pd = domain_of(core, qp, headers);
    if (pd && was_asked_before && allows(qp.context.remote_access, Access::remote_read)) {
      reply.pd = *pd;
      queue_repeated_reply(core, qp, std::move(reply));
    }
  } else if (wire::is_atomic(headers.operation)) {
    const auto kept = std::ranges::find(state.atomics, psn, &AtomicResult::psn);
    if (kept == state.atomics.end()) return;
    reply.operation = wire::Operation::atomic_ack;
    reply.original = kept->original;
    queue_repeated_reply(core, qp, std::move(reply));
  } else if (headers.ack_request) {
    queue_reply(core, qp, {.psn = state.expected - 1, .ready = turn.now});
  }
}

bool on_reliable_request(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival) {
  const ResponderState& state = qp.responder;
  const Psn psn = unwrap(arrival.headers.psn, state.expected);
  if (psn < state.expected) {
    core.chip.counters.add(Counter::duplicates_received);
    on_duplicate(core, turn, qp, arrival.headers, psn);
    return true;
  }
  if (psn > state.expected) {
    if (state.nak_sent) return true;
    core.chip.counters.add(Counter::sequence_naks_sent);
    send_nak(core, qp, nak_syndrome(NakCode::psn_sequence_error));
    return true;
  }

  const Outcome outcome = execute(core, turn, qp, arrival);
  if (outcome == Outcome::not_ready) {
    core.chip.counters.add(Counter::rnr_naks_sent);
    send_nak(core, qp, wire::rnr_syndrome(qp.context.min_rnr_timer));
  } else if (outcome != Outcome::executed && outcome != Outcome::stalled) {
    break_connection(core, turn, qp, outcome);
  }
  return outcome != Outcome::stalled;
}

// Whatever is the sender's fault only loses the message, and its receive is used for the next.
bool on_unreliable_request(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival) {
  ResponderState& state = qp.responder;
  const Psn psn = unwrap(arrival.headers.psn, state.expected);
  if (psn != state.expected || wire::starts_message(arrival.headers.position))
    state.message.reset();
  state.expected = psn;

  const Outcome outcome = execute(core, turn, qp, arrival);
  if (outcome == Outcome::not_ready && qp.context.service == Service::ud) {
    core.chip.counters.add(Counter::datagrams_without_receive);
  }
  // A QP's own receive can wait for a datagram that fits, but one from an SRQ must be given back.
  if (outcome == Outcome::receive_too_short && qp.context.service == Service::ud && !qp.context.srq)
    return true;
  switch (outcome) {
    case Outcome::executed:
    case Outcome::stalled: break;
    case Outcome::not_ready:
    case Outcome::invalid_request:
    case Outcome::access_error: state.message.reset(); break;
    default: break_connection(core, turn, qp, outcome);
  }
  return outcome != Outcome::stalled;
}

}  // namespace

bool on_request(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival) {
  const bool is_first = !std::exchange(qp.responder.heard_from_peer, true);
  if (is_first && qp.state == QpState::rtr && qp.context.service != Service::ud) {
    core.raise({.event = AsyncEvent{EventType::comm_est, raw(qp.qpn)}});
  }
  return is_reliable(qp.context.service) ? on_reliable_request(core, turn, qp, arrival)
                                         : on_unreliable_request(core, turn, qp, arrival);
}

}  // namespace hcasim::hca::ib
