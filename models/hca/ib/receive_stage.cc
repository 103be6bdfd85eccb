#include "models/hca/ib/receive_stage.h"

#include <algorithm>

#include "fabric/ib/layouts.h"
#include "models/hca/ib/addressing.h"
#include "models/hca/ib/completer.h"
#include "models/hca/ib/responder.h"
#include "models/hca/qp_rules.h"

namespace hcasim::hca::ib {

ReceiveStage::ReceiveStage(Core& core, fabric::Port& port) : PipelineStage{core}, port_{port} {
  pipeline_.loopback.set_consumer(*this);
  pipeline_.receive_completions.add_producer(*this);
}

void ReceiveStage::tick(Time now) {
  if (is_busy(now) || pipeline_.receive_completions.full()) return;
  if (!working_) {
    if (first_arrival() > now - chip_.clock.duration(chip_.config.receive.latency)) return;
    begin(now);
  }
  if (QueuePair* qp = arrival_ ? addressee(arrival_->headers) : nullptr) {
    Turn turn{now, packet().work, packet().leg};
    if (!deliver(turn, *qp, *arrival_)) return stall(turn);
  }
  end(now);
}

Time ReceiveStage::next_wake() const {
  const Time arrival = first_arrival();
  if (arrival == never || pipeline_.receive_completions.full()) return never;
  return when_free(arrival + chip_.clock.duration(chip_.config.receive.latency));
}

Time ReceiveStage::first_arrival() const {
  return std::min(port_.arrival(), pipeline_.loopback.ready_at());
}

const fabric::Packet& ReceiveStage::packet() const {
  return from_loopback_ ? pipeline_.loopback.front() : port_.front();
}

void ReceiveStage::begin(Time now) {
  const Time arrived = first_arrival();
  working_ = true;
  from_loopback_ = arrived != port_.arrival();
  const fabric::Packet& taken = packet();
  chip_.trace({now, taken.work, taken.leg}, sim::Activity::card, arrived,
              chip_.after(arrived, chip_.config.receive.latency));

  if (taken.corrupt) return;
  const std::optional<wire::Headers> headers = wire::decode(taken);
  if (!headers) return;
  arrival_ = {*headers, now, {.buffer = taken.payload, .end = taken.payload_size}};
  if (headers->grh && headers->transport == wire::Transport::ud) {
    arrival_->extra = {.buffer = chip_.simulation.buffers.take(), .end = wire::Grh::size};
    wire::Grh::from(taken.header_bytes().subspan(wire::Lrh::size))
        .store(arrival_->extra.buffer->bytes());
  }
}

void ReceiveStage::end(Time now) {
  stay_busy(now, chip_.config.receive);
  // The next packet needs room in the write buffer.
  if (arrival_ && arrival_->payload.moved != 0)
    stay_busy(chip_.pcie.write_room_at(arrival_->size()));
  arrival_.reset();
  working_ = false;
  if (from_loopback_) {
    pipeline_.loopback.pop();
  } else {
    port_.pop();
  }
}

// Null for a packet that is silently dropped.
QueuePair* ReceiveStage::addressee(const wire::Headers& headers) {
  if (headers.destination != chip_.lid) return nullptr;
  const Qpn named{headers.dest_qp};
  const std::optional<Qpn> qpn = named == general_services_qpn ? core_.general_services_qp : named;
  QueuePair* qp = qpn ? core_.find_qp(*qpn) : nullptr;
  if (qp == nullptr || !receives_in(qp->state)) return nullptr;

  const QpContext& context = qp->context;
  if (headers.transport != transport_of(context.service)) return nullptr;
  const bool is_welcome = context.service == Service::ud
                              ? headers.qkey == context.qkey
                              : headers.source == context.path.destination;
  return is_welcome ? qp : nullptr;
}

bool ReceiveStage::deliver(Turn& turn, QueuePair& qp, Arrival& arrival) {
  if (!core_.contexts.load(turn, qp.qpn)) return false;
  if (wire::is_response(arrival.headers.operation)) return on_response(core_, turn, qp, arrival);
  return on_request(core_, turn, qp, arrival);
}

}  // namespace hcasim::hca::ib
