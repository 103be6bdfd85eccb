#include "models/hca/ib/reply_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/ib/addressing.h"
#include "models/hca/payload.h"

namespace hcasim::hca::ib {
namespace {

// A duplicate request may overtake the first answer, most of which then leaves only once.
bool is_built_again(const Reply& reply, const ResponderState& state) {
  return reply.repeated && reply.psn + reply.packets_built < state.answered;
}

sim::Leg leg_of(const Reply& reply) {
  return reply.operation == wire::Operation::ack ? sim::Leg::send_completion : sim::Leg::execution;
}

}  // namespace

ReplyStage::ReplyStage(Core& core) : PipelineStage{core, Block::reply} {
  pipeline_.to_reply.set_consumer(*this);
  pipeline_.replies.add_producer(*this);
}

void ReplyStage::tick(Time now) {
  if (is_busy(now) || pipeline_.replies.full() || pipeline_.to_reply.ready_at() > now) return;
  QueuePair& qp = pipeline_.to_reply.front();
  const sim::Queue<Reply>& replies = qp.responder.replies;
  if (!replies.empty() && replies.front().ready <= now) {
    Turn turn{now, replies.front().work, leg_of(replies.front())};
    turn.duplicate = is_built_again(replies.front(), qp.responder);
    if (!serve(turn, qp)) return stall(turn);
    stay_busy(now, chip_.config.reply);
  }
  pipeline_.to_reply.pop();
  if (!replies.empty()) pipeline_.to_reply.add(qp, replies.front().ready);
}

Time ReplyStage::next_wake() const {
  return pipeline_.replies.full() ? never : when_free(pipeline_.to_reply.ready_at());
}

bool ReplyStage::serve(Turn& turn, QueuePair& qp) {
  Reply& reply = qp.responder.replies.front();
  if (reply.operation == wire::Operation::read_response) {
    const Progress progress = gather(turn, qp, reply);
    if (progress == Progress::stalled) return false;
    if (progress == Progress::refused) refuse_read(qp);
  }
  build_packet(turn, qp);
  return true;
}

Progress ReplyStage::gather(Turn& turn, const QueuePair& qp, Reply& reply) {
  if (!core_.contexts.load(turn, qp.qpn)) return Progress::stalled;
  const std::uint32_t offset = reply.packets_built * qp.context.mtu;
  if (!reply.payload.buffer) {
    reply.payload = {.buffer = chip_.simulation.buffers.take(),
                     .end = std::min(qp.context.mtu, reply.source.length - offset)};
  }
  return core_.mover.read(
      turn, qp.remote_memory(reply.pd, KeyUse::remote_read, reply.source, offset), reply.payload);
}

// The key has gone since the request was accepted. A NAK takes the place of all that is owed.
void ReplyStage::refuse_read(QueuePair& qp) {
  sim::Queue<Reply>& replies = qp.responder.replies;
  const Reply nak{.psn = replies.front().psn + replies.front().packets_built,
                  .syndrome = wire::nak_syndrome(wire::NakCode::remote_access_error),
                  .msn = replies.front().msn};
  replies.clear();
  replies.push(nak);
  chip_.counters.add(Counter::access_errors_received);
  core_.fail(qp, EventType::qp_access_err);
}

void ReplyStage::build_packet(const Turn& turn, QueuePair& qp) {
  Reply& reply = qp.responder.replies.front();
  const bool is_last = reply.packets_built + 1 == packets_for(reply.source.length, qp.context.mtu);
  wire::Headers headers = addressed_to_peer(chip_, qp);
  headers.operation = reply.operation;
  headers.position = wire::position_of(reply.packets_built == 0, is_last);
  headers.psn = on_wire(reply.psn + reply.packets_built);
  headers.syndrome = reply.syndrome;
  headers.msn = reply.msn;
  headers.original = reply.original;

  Transfer payload = std::exchange(reply.payload, {});
  // The stage is done with a packet when its read requests have all left.
  if (payload.moved != 0) stay_busy(chip_.pcie.read_slot_at());
  OutgoingReply outgoing{wire::encode(headers, std::move(payload.buffer), payload.end), qp.qpn,
                         is_built_again(reply, qp.responder)};
  outgoing.packet.work = reply.work;
  outgoing.packet.leg = turn.leg;
  if (is_last && reply.operation == wire::Operation::read_response)
    outgoing.gap = chip_.config.read_gap;
  pipeline_.replies.push(std::move(outgoing),
                         ready_to_transmit(chip_, turn, Block::reply, payload));
  ++reply.packets_built;
  if (reply.operation != wire::Operation::ack) {
    qp.responder.answered = std::max(qp.responder.answered, reply.psn + reply.packets_built);
  }
  if (is_last) qp.responder.replies.pop();
}

}  // namespace hcasim::hca::ib
