#include "models/hca/payload.h"

#include <algorithm>

namespace hcasim::hca {

Progress gather(Core& core, Turn& turn, const QueuePair& qp, const SendWqe& wqe,
                std::uint32_t offset, std::uint32_t size, Transfer& payload) {
  if (size == 0) return Progress::done;
  const std::uint32_t inline_before = std::min(offset, wqe.inline_length);
  if (!payload.buffer) {
    const std::uint32_t inlined = std::min(size, wqe.inline_length - inline_before);
    payload = {.buffer = core.chip.simulation.buffers.take(), .begin = inlined, .end = size};
    if (inlined != 0) {
      std::ranges::copy(wqe.inline_data->bytes().subspan(offset, inlined),
                        payload.buffer->bytes().begin());
    }
  }
  const KeyedMemory source = qp.local_memory(KeyUse::local_read, wqe.sges, offset - inline_before);
  return core.mover.read(turn, source, payload);
}

Progress scatter(Core& core, Turn& turn, const QueuePair& qp, std::uint32_t offset,
                 Transfer& payload) {
  invariant(qp.claimed.has_value(), "a receive is claimed before it is filled");
  KeyedMemory target = qp.local_memory(KeyUse::local_write, qp.claimed->wqe.sges, offset);
  target.user.pd = qp.claimed->pd;
  target.may_overhang = true;
  return core.mover.write(turn, target, payload);
}

Time ready_to_transmit(const Chip& chip, const Turn& turn, Block builder, const Transfer& payload) {
  const Config& config = chip.config;
  const bool is_request = builder == Block::requester;
  const StageTiming& timing = is_request ? config.requester : config.reply;
  const std::uint32_t inlined = payload.begin;
  const Time built = chip.after(turn.now, latency_with_copy(timing, inlined, config.inline_copy));
  const Time whole = std::max(built, payload.finished);
  const Time ready =
      chip.after(whole, latency_with_copy(config.transmit, payload.end, config.packet_copy));
  chip.trace(turn, is_request ? sim::Step::request_build : sim::Step::reply_build, turn.now, built);
  chip.trace(turn, sim::Step::transmit, whole, ready);
  return ready;
}

}  // namespace hcasim::hca
