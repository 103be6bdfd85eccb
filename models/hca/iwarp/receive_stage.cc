#include "models/hca/iwarp/receive_stage.h"

#include <algorithm>

namespace hcasim::hca::iwarp {

ReceiveStage::ReceiveStage(Stack& stack, Negotiation& negotiation, fabric::Port& port)
    : PipelineStage{stack.core, Block::receive}, segments_{stack, negotiation}, port_{port} {
  pipeline_.loopback.set_consumer(*this);
  pipeline_.receive_completions.add_producer(*this);
  pipeline_.key_jobs.add_producer(*this);
}

void ReceiveStage::tick(Time now) {
  if (next_wake() > now) return;
  if (!arrival_) begin(now);
  if (arrival_) {
    Turn turn{now, arrival_->packet.work, arrival_->packet.leg};
    const std::uint32_t size = arrival_->payload.size();
    if (!segments_.deliver(turn, arrival_)) return stall(turn);
    // The next segment needs room in the write buffer.
    if (size != 0) stay_busy(chip_.pcie.write_room_at(size));
  }
  stay_busy(now, chip_.config.receive);
  if (!arrival_) end();
}

Time ReceiveStage::next_wake() const {
  const Time arrival = first_arrival();
  if (arrival == never || pipeline_.receive_completions.full() || pipeline_.key_jobs.full()) {
    return never;
  }
  return when_free(arrival + chip_.clock.duration(chip_.config.receive.latency));
}

Time ReceiveStage::first_arrival() const {
  return std::min(port_.arrival(), pipeline_.loopback.ready_at());
}

void ReceiveStage::begin(Time now) {
  const Time arrived = first_arrival();
  from_loopback_ = arrived != port_.arrival();
  const fabric::Packet& packet = from_loopback_ ? pipeline_.loopback.front() : port_.front();
  chip_.trace({now, packet.work, packet.leg}, sim::Step::receive, arrived,
              chip_.after(arrived, chip_.config.receive.latency));

  if (!chip_.link_up || chip_.failed) return;
  if (!from_loopback_) {
    chip_.counters.add(Counter::packets_received);
    chip_.counters.add(Counter::words_received, wire::frame_size(packet) / 4);
  }
  if (packet.corrupt) return chip_.counters.add(Counter::receive_errors);
  arrival_ = segments_.admit(packet);
}

void ReceiveStage::end() {
  if (from_loopback_) {
    pipeline_.loopback.pop();
  } else {
    port_.pop();
  }
}

}  // namespace hcasim::hca::iwarp
