#include "models/hca/iwarp/request_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/payload.h"

namespace hcasim::hca::iwarp {
namespace {

Sge sink_of(const SendWqe& read) { return read.sges.empty() ? Sge{} : read.sges.front(); }

// For the request's next FPDU, as if it were the last.
wire::Fpdu request_headers(const SendWqe& wqe, const Outbound& outbound) {
  if (wqe.opcode == Opcode::rdma_write) {
    return {.message = wire::Message::write,
            .stag = raw(wqe.remote_key),
            .offset = wqe.remote_address + outbound.offset};
  }
  if (is_read(wqe.opcode)) {
    const Sge sink = sink_of(wqe);
    return {.message = wire::Message::read_request,
            .msn = outbound.read_msn,
            .read = {raw(sink.key), sink.address, sink.length, raw(wqe.remote_key),
                     wqe.remote_address}};
  }
  const bool invalidates = wqe.opcode == Opcode::send_with_inv;
  return {.message = wire::send_message(invalidates, wqe.solicited),
          .stag = invalidates ? raw(wqe.invalidate) : 0,
          .offset = outbound.offset,
          .msn = outbound.send_msn};
}

}  // namespace

RequestStage::RequestStage(Stack& stack) : SendStage{stack.core}, stack_{stack} {
  stack_.requests.set_producer(*this);
}

// The ready-to-receive message counts against the ORD too.
bool RequestStage::can_start(const QueuePair& qp, const SendRequest& request) const {
  const Connection* connection = stack_.table.find(qp);
  if (connection == nullptr || connection->phase != Phase::streaming) return false;
  return !is_read(request.wqe.opcode) ||
         connection->outbound.reads.size() < std::max(1U, connection->own.ord);
}

// A Read Request names one sink.
void RequestStage::on_start(QueuePair& /*qp*/, SendRequest& request) {
  if (!request.on_wire || !is_read(request.wqe.opcode)) return;
  request.wqe.invalidate = sink_of(request.wqe).key;
  if (request.wqe.sges.size() <= 1) return;
  request.status = Status::loc_qp_op_err;
  request.on_wire = false;
}

RequestStage::Step RequestStage::build_packet(Turn& turn, QueuePair& qp, SendRequest& request) {
  Connection* connection = stack_.table.find(qp);
  if (connection == nullptr || !Stack::take_turn(*connection, Speaker::requester)) {
    return Step::blocked;
  }
  Outbound& outbound = connection->outbound;
  wire::Fpdu fpdu = request_headers(request.wqe, outbound);
  const std::uint32_t left = is_read(request.wqe.opcode) ? 0 : request.length - outbound.offset;
  const std::uint32_t size = std::min(left, wire::max_payload(fpdu.message));
  fpdu.last = size == left;

  const Progress progress =
      gather(core_, turn, qp, request.wqe, outbound.offset, size, outbound.payload);
  if (progress == Progress::stalled) {
    stall(turn);
    return Step::stalled;
  }
  Transfer payload = std::exchange(outbound.payload, {});
  if (progress == Progress::refused) {
    stack_.fail_request(qp, request, refusal_in(turn));
    stack_.end_message(*connection);
    return Step::advanced;
  }
  // The stage is done with a segment when its read requests have all left.
  if (payload.moved != 0) stay_busy(chip_.pcie.read_slot_at());

  fabric::Packet packet = wire::encode(fpdu, std::move(payload.buffer), size);
  packet.work = turn.work;
  stack_.requests.take();
  ++qp.send.packets_queued;
  stack_.tcp.send(*connection, std::move(packet), {.push = fpdu.last}, Outgoing::Kind::request,
                  ready_to_transmit(chip_, turn, Block::requester, payload));
  outbound.offset += size;
  if (fpdu.last) await_answer(*connection, request);
  return Step::advanced;
}

void RequestStage::await_answer(Connection& connection, const SendRequest& request) {
  Outbound& outbound = connection.outbound;
  if (is_read(request.wqe.opcode)) {
    ++outbound.read_msn;
    outbound.reads.push({request.counter, sink_of(request.wqe)});
  } else {
    if (request.wqe.opcode != Opcode::rdma_write) ++outbound.send_msn;
    outbound.sent.push({request.counter, connection.sender.next});
  }
  ++connection.qp->send.next;
  stack_.end_message(connection);
}

}  // namespace hcasim::hca::iwarp
