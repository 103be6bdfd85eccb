#include "models/hca/ib/requester_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/ib/request_headers.h"
#include "models/hca/payload.h"

namespace hcasim::hca::ib {
namespace {

// Any more, and the responder could not tell a new packet from a duplicate.
constexpr Psn max_unacknowledged = 1 << 23;

}  // namespace

RequesterStage::RequesterStage(Core& core) : SendStage{core} {
  pipeline_.requests.add_producer(*this);
}

bool RequesterStage::can_start(const QueuePair& qp, const SendRequest& request) const {
  const Psn unacknowledged = qp.requester.next - qp.requester.acknowledged;
  return !is_reliable(qp.context.service) || unacknowledged == 0 ||
         unacknowledged + packets_for(request.length, qp.context.mtu) <= max_unacknowledged;
}

void RequesterStage::on_start(QueuePair& qp, SendRequest& request) {
  RequesterState& state = qp.requester;
  request.first_psn = state.next;
  if (request.on_wire) state.next += packets_for(request.length, qp.context.mtu);
  request.end_psn = state.next;
}

RequesterStage::Step RequesterStage::build_packet(Turn& turn, QueuePair& qp, SendRequest& request) {
  RequesterState& state = qp.requester;
  const Psn psn = std::max({state.cursor, state.acknowledged, request.first_psn});
  const Progress progress = read_payload(turn, qp, request, psn);
  if (progress == Progress::stalled) {
    stall(turn);
    return Step::stalled;
  }
  Transfer payload = std::exchange(state.payload, {});
  if (progress == Progress::refused) {
    core_.finish(qp, request, Status::loc_prot_err);
    return Step::advanced;
  }
  // The stage is done with a packet when its read requests have all left.
  if (payload.moved != 0) stay_busy(chip_.pcie.read_slot_at());

  const wire::Headers headers = request_headers(core_, qp, request, psn);
  const bool ends_message = wire::ends_message(headers.position);
  state.cursor = ends_message ? request.end_psn : psn + 1;
  request.asked_from_psn = psn;
  if (ends_message) ++qp.send.next;
  ++qp.send.packets_queued;

  const bool ends_reliable_send =
      ends_message && headers.operation == wire::Operation::send && is_reliable(qp.context.service);
  OutgoingRequest outgoing{.packet = wire::encode(headers, std::move(payload.buffer), payload.end),
                           .qp = QpRef{qp},
                           .qpn = qp.qpn,
                           .attempt = state.attempt,
                           .counter = request.counter,
                           .end_psn = state.cursor,
                           .wants_answer = headers.ack_request,
                           .ends_message = ends_message,
                           .gap = ends_reliable_send ? chip_.config.send_gap : Cycles{}};
  outgoing.packet.work = turn.work;
  pipeline_.requests.push(std::move(outgoing),
                          ready_to_transmit(chip_, turn, Block::requester, payload));
  return Step::advanced;
}

Progress RequesterStage::read_payload(Turn& turn, QueuePair& qp, const SendRequest& request,
                                      Psn psn) {
  RequesterState& state = qp.requester;
  if (std::exchange(state.payload_psn, psn) != psn) state.payload = {};
  if (is_read_or_atomic(request.wqe.opcode)) return Progress::done;
  const auto offset = static_cast<std::uint32_t>(psn - request.first_psn) * qp.context.mtu;
  const std::uint32_t size = std::min(qp.context.mtu, request.length - offset);
  return gather(core_, turn, qp, request.wqe, offset, size, state.payload);
}

}  // namespace hcasim::hca::ib
