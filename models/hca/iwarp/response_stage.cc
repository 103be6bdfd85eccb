#include "models/hca/iwarp/response_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/payload.h"

namespace hcasim::hca::iwarp {

ResponseStage::ResponseStage(Stack& stack)
    : PipelineStage{stack.core, Block::reply}, stack_{stack} {
  pipeline_.to_reply.set_consumer(*this);
  stack_.responses.set_producer(*this);
}

void ResponseStage::tick(Time now) {
  if (next_wake() > now) return;
  Connection* connection = ready_connection(pipeline_.to_reply.front());
  if (connection == nullptr) return pipeline_.to_reply.pop();

  Turn turn{now, connection->outbound.responses.front().work};
  const Progress progress = read_payload(turn, *connection);
  if (progress == Progress::stalled) return stall(turn);
  pipeline_.to_reply.pop();
  stay_busy(now, chip_.config.reply);
  if (progress == Progress::done) return build_segment(turn, *connection);

  // The key has gone since the request was accepted.
  chip_.counters.add(Counter::access_errors_received);
  stack_.terminate(*connection, refusal_in(turn));
}

Time ResponseStage::next_wake() const {
  return stack_.responses.has_room() ? when_free(pipeline_.to_reply.ready_at()) : never;
}

Connection* ResponseStage::ready_connection(const QueuePair& qp) {
  Connection* connection = stack_.table.find(qp);
  if (connection == nullptr || connection->outbound.responses.empty()) return nullptr;
  const bool may_send =
      connection->phase == Phase::streaming || connection->phase == Phase::draining;
  return may_send && Stack::take_turn(*connection, Speaker::responder) ? connection : nullptr;
}

Progress ResponseStage::read_payload(Turn& turn, Connection& connection) {
  const QueuePair& qp = *connection.qp;
  if (!core_.contexts.load(turn, qp.qpn)) return Progress::stalled;
  Outbound& outbound = connection.outbound;
  const wire::ReadRequest& read = outbound.responses.front().read;
  if (!outbound.payload.buffer) {
    outbound.payload = {.buffer = chip_.simulation.buffers.take(),
                        .end = std::min(read.length - outbound.offset,
                                        wire::max_payload(wire::Message::read_response))};
  }
  const Sge source{read.source_offset, read.length, Key{read.source_stag}};
  return core_.mover.read(
      turn, qp.remote_memory(qp.context.pd, KeyUse::remote_read, source, outbound.offset),
      outbound.payload);
}

void ResponseStage::build_segment(const Turn& turn, Connection& connection) {
  Outbound& outbound = connection.outbound;
  const wire::ReadRequest& read = outbound.responses.front().read;
  Transfer payload = std::exchange(outbound.payload, {});
  // The stage is done with a segment when its read requests have all left.
  if (payload.moved != 0) stay_busy(chip_.pcie.read_slot_at());

  const wire::Fpdu fpdu{.message = wire::Message::read_response,
                        .last = outbound.offset + payload.end == read.length,
                        .stag = read.sink_stag,
                        .offset = read.sink_offset + outbound.offset};
  fabric::Packet packet = wire::encode(fpdu, std::move(payload.buffer), payload.end);
  packet.work = turn.work;
  stack_.responses.take();
  stack_.tcp.send(connection, std::move(packet), {.push = fpdu.last}, Outgoing::Kind::response,
                  ready_to_transmit(chip_, turn, Block::reply, payload));
  outbound.offset += payload.end;
  if (!fpdu.last) return pipeline_.to_reply.add(*connection.qp, turn.now);
  outbound.responses.pop();
  stack_.end_message(connection);
}

}  // namespace hcasim::hca::iwarp
