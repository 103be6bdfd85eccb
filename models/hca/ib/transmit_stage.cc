#include "models/hca/ib/transmit_stage.h"

#include <algorithm>
#include <utility>

#include "fabric/ib/framing.h"
#include "models/hca/ib/recovery.h"

namespace hcasim::hca::ib {
namespace {

bool port_lets_out(const Chip& chip, const fabric::Packet& packet) {
  if (!chip.link_up) return false;
  if (chip.port_state == PortState::active) return true;
  return chip.port_state != PortState::down && wire::lane_of(packet) == wire::management_lane;
}

}  // namespace

TransmitStage::TransmitStage(Core& core, fabric::Port& port)
    : PipelineStage{core, Block::transmit}, port_{port} {
  pipeline_.requests.set_consumer(*this);
  pipeline_.replies.set_consumer(*this);
  pipeline_.loopback.add_producer(*this);
}

void TransmitStage::tick(Time now) {
  if (is_busy(now)) return;
  const bool request_is_due = request_due_at() <= now;
  const bool reply_is_due = reply_due_at() <= now;
  if (!request_is_due && !reply_is_due) return;

  const bool takes_reply = reply_is_due && (replies_first_ || !request_is_due);
  replies_first_ = !takes_reply;
  if (takes_reply) {
    send_reply();
  } else {
    send_request();
  }
  stay_busy(now, chip_.config.transmit);
}

Time TransmitStage::next_wake() const {
  return when_free(std::min(request_due_at(), reply_due_at()));
}

Time TransmitStage::can_send_at(const fabric::Packet& packet) const {
  const Lid destination = wire::destination_of(packet);
  const bool comes_back = destination == chip_.lid || is_multicast(destination);
  if (comes_back && pipeline_.loopback.full()) return never;
  return destination == chip_.lid ? Time{0} : std::max(port_free_at_, port_.can_send_at(packet));
}

Time TransmitStage::request_due_at() const {
  if (pipeline_.requests.empty()) return never;
  const OutgoingRequest& request = pipeline_.requests.front();
  return std::max({pipeline_.requests.ready_at(), can_send_at(request.packet),
                   request_gap_.end_for(request.qpn)});
}

Time TransmitStage::reply_due_at() const {
  if (pipeline_.replies.empty()) return never;
  const OutgoingReply& reply = pipeline_.replies.front();
  return std::max(
      {pipeline_.replies.ready_at(), can_send_at(reply.packet), reply_gap_.end_for(reply.qpn)});
}

void TransmitStage::send_request() {
  OutgoingRequest& request = pipeline_.requests.front();
  QueuePair* qp = request.qp.get();
  if (qp != nullptr && qp->requester.attempt == request.attempt) {
    send(std::move(request.packet), qp->qpn, request.end_psn <= qp->requester.transmitted);
    request_gap_ = gap_after(request.qpn, request.gap);
    on_request_sent(*qp, request);
  }
  pipeline_.requests.pop();
}

void TransmitStage::send_reply() {
  OutgoingReply& reply = pipeline_.replies.front();
  send(std::move(reply.packet), reply.qpn, reply.repeated);
  reply_gap_ = gap_after(reply.qpn, reply.gap);
  pipeline_.replies.pop();
}

void TransmitStage::send(fabric::Packet packet, Qpn qpn, bool retransmission) {
  if (!port_lets_out(chip_, packet)) return chip_.counters.add(Counter::send_discards);
  chip_.probes.packet_sent.emit({qpn, retransmission, wire::wire_size(packet)});
  const Lid destination = wire::destination_of(packet);
  if (destination == chip_.lid) return pipeline_.loopback.push(std::move(packet), chip_.now());
  if (is_multicast(destination)) {
    pipeline_.loopback.push(packet, chip_.now());
    chip_.counters.add(Counter::multicast_sent);
  }
  chip_.counters.add(Counter::packets_sent);
  chip_.counters.add(Counter::words_sent, wire::packet_size(packet) / 4);
  port_free_at_ = chip_.after(port_.send(std::move(packet)), chip_.config.transmit_gap);
}

TransmitStage::Gap TransmitStage::gap_after(Qpn qpn, Cycles cycles) const {
  return {qpn, port_free_at_ + chip_.clock.duration(cycles)};
}

void TransmitStage::on_request_sent(QueuePair& qp, const OutgoingRequest& sent) {
  RequesterState& state = qp.requester;
  state.transmitted = std::max(state.transmitted, sent.end_psn);
  if (--qp.send.packets_queued == 0) core_.resume_execution(qp);

  if (sent.wants_answer) {
    state.awaited = std::max(state.awaited, sent.end_psn);
    if (qp.deadline == never) restart_ack_timer(core_, qp);
  } else if (sent.ends_message) {
    // Nothing will acknowledge an unreliable message.
    SendRequest* request = qp.send.find(sent.counter);
    if (request != nullptr) core_.finish(qp, *request, Status::success);
  }
}

}  // namespace hcasim::hca::ib
