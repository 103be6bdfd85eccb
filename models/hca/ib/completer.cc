#include "models/hca/ib/completer.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "models/hca/ib/recovery.h"
#include "models/hca/qp_rules.h"

namespace hcasim::hca::ib {
namespace {

Status status_of(wire::NakCode code) {
  switch (code) {
    case wire::NakCode::invalid_request: return Status::rem_inv_req_err;
    case wire::NakCode::remote_access_error: return Status::rem_access_err;
    case wire::NakCode::remote_operational_error: return Status::rem_op_err;
    default: return Status::bad_resp_err;
  }
}

// A read that is asked for again from part of the way through starts a new run of responses there,
// though one from the earlier run will do as well.
bool is_in_place(const SendRequest& request, Psn psn, wire::Position position) {
  if (wire::ends_message(position) != (psn + 1 == request.end_psn)) return false;
  if (psn == request.first_psn) return wire::starts_message(position);
  return !wire::starts_message(position) || psn == request.asked_from_psn;
}

class Completer {
 public:
  Completer(Core& core, QueuePair& qp) : core_{core}, qp_{qp}, state_{qp.requester} {}

  void on_acknowledge(Psn psn, std::uint8_t syndrome) {
    const wire::AckKind kind = wire::ack_kind(syndrome);
    if (kind == wire::AckKind::reserved) return;
    // A NAK acknowledges everything before the packet that it names.
    if (!acknowledge_before(kind == wire::AckKind::ack ? psn + 1 : psn)) return on_loss(core_, qp_);
    if (kind == wire::AckKind::ack) return;
    if (kind == wire::AckKind::rnr_nak) {
      core_.chip.counters.add(Counter::rnr_naks_received);
      return on_receiver_not_ready(core_, qp_, wire::rnr_timer(syndrome));
    }
    const wire::NakCode code = wire::nak_code(syndrome);
    if (code != wire::NakCode::psn_sequence_error) return give_up(core_, qp_, status_of(code));
    core_.chip.counters.add(Counter::sequence_naks_received);
    on_loss(core_, qp_);
  }

  bool on_data(Turn& turn, Psn psn, Arrival& arrival) {
    SendRequest* request = acknowledge_before(psn) ? awaiting_answer() : nullptr;
    if (request == nullptr) {
      on_loss(core_, qp_);
      return true;
    }
    const auto offset = static_cast<std::uint32_t>(psn - request->first_psn) * qp_.context.mtu;
    Transfer* data = data_for(*request, offset, arrival);
    if (data == nullptr || !is_in_place(*request, psn, arrival.headers.position)) {
      give_up(core_, qp_, Status::bad_resp_err);
      return true;
    }

    const Progress progress = core_.mover.write(
        turn, qp_.local_memory(KeyUse::local_write, request->wqe.sges, offset), *data);
    if (progress == Progress::refused) give_up(core_, qp_, Status::loc_prot_err);
    if (progress == Progress::done) advance(*request, psn + 1);
    return progress != Progress::stalled;
  }

 private:
  // The request that the first unacknowledged PSN belongs to. Null if it has failed.
  SendRequest* awaiting_answer() {
    for (std::size_t index = 0; index < qp_.send.started; ++index) {
      SendRequest& request = qp_.send.requests[index];
      if (request.finished && request.status != Status::success) return nullptr;
      if (request.end_psn > state_.acknowledged) return &request;
    }
    return nullptr;
  }

  // False if a read or atomic stands in the way, whose response must then have been lost.
  bool acknowledge_before(Psn end) {
    while (state_.acknowledged < end) {
      SendRequest* request = awaiting_answer();
      if (request == nullptr || is_read_or_atomic(request->wqe.opcode)) return false;
      advance(*request, std::min(end, request->end_psn));
    }
    return true;
  }

  void advance(SendRequest& request, Psn acknowledged) {
    state_.acknowledged = acknowledged;
    state_.retries = 0;
    state_.rnr_retries = 0;
    state_.refused_attempt_began = Time{-1};
    restart_ack_timer(core_, qp_);
    if (acknowledged == request.end_psn) core_.finish(qp_, request, Status::success);
  }

  // Null if the response is not of the kind or the length that the request calls for.
  Transfer* data_for(const SendRequest& request, std::uint32_t offset, Arrival& arrival) {
    if (arrival.headers.operation == wire::Operation::read_response) {
      const bool fits = request.wqe.opcode == Opcode::rdma_read &&
                        arrival.size() == std::min(qp_.context.mtu, request.length - offset);
      return fits ? &arrival.payload : nullptr;
    }
    if (!is_atomic(request.wqe.opcode)) return nullptr;
    if (!arrival.extra.buffer) {
      arrival.extra = {.buffer = core_.chip.simulation.buffers.take(),
                       .end = sizeof(std::uint64_t)};
      boost::endian::store_little_u64(arrival.extra.buffer->bytes().data(),
                                      arrival.headers.original);
    }
    return &arrival.extra;
  }

  Core& core_;
  QueuePair& qp_;
  RequesterState& state_;
};

}  // namespace

bool on_response(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival) {
  const RequesterState& state = qp.requester;
  const Psn psn = unwrap(arrival.headers.psn, state.acknowledged);
  // Duplicates, and answers to what was never sent.
  if (!transmits_in(qp.state) || psn < state.acknowledged || psn >= state.transmitted) return true;

  Completer completer{core, qp};
  if (arrival.headers.operation != wire::Operation::ack)
    return completer.on_data(turn, psn, arrival);
  completer.on_acknowledge(psn, arrival.headers.syndrome);
  return true;
}

}  // namespace hcasim::hca::ib
