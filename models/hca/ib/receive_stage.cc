#include "models/hca/ib/receive_stage.h"

#include <algorithm>

#include "fabric/ib/framing.h"
#include "fabric/ib/layouts.h"
#include "models/hca/ib/addressing.h"
#include "models/hca/ib/completer.h"
#include "models/hca/ib/responder.h"
#include "models/hca/qp_rules.h"

namespace hcasim::hca::ib {
namespace {

// A write names its own place. Other payload goes where a WQE's scatter list says.
bool was_scattered(const Arrival& arrival) {
  const wire::Operation operation = arrival.headers.operation;
  return arrival.payload.moved != 0 &&
         (operation == wire::Operation::send || operation == wire::Operation::read_response);
}

// QP1 serves every partition of its port, and any other QP only its own.
std::optional<std::uint8_t> matching_pkey_index(const Core& core, const QueuePair& qp,
                                                std::uint16_t pkey) {
  const bool serves_all = qp.qpn == core.general_services_qp;
  const std::size_t first = serves_all ? 0 : qp.context.pkey_index;
  const std::size_t end = serves_all ? core.chip.pkeys.size() : first + 1;
  for (std::size_t index = first; index < end; ++index) {
    if (pkeys_match(pkey, core.chip.pkey_at(index))) return static_cast<std::uint8_t>(index);
  }
  return std::nullopt;
}

}  // namespace

ReceiveStage::ReceiveStage(Core& core, fabric::Port& port)
    : PipelineStage{core, Block::receive}, port_{port} {
  pipeline_.loopback.set_consumer(*this);
  pipeline_.receive_completions.add_producer(*this);
}

void ReceiveStage::tick(Time now) {
  if (is_busy(now) || pipeline_.receive_completions.full()) return;
  if (!working_) {
    if (due_at() > now) return;
    begin(now);
  }
  if (!addressees_.empty()) {
    QueuePair* qp = welcoming(addressees_.front(), *arrival_);
    Turn turn{now, packet().work, packet().leg};
    if (qp != nullptr && !deliver(turn, *qp, *arrival_)) return stall(turn);
    addressees_.pop();
  }
  end(now);
}

Time ReceiveStage::next_wake() const {
  if (pipeline_.receive_completions.full()) return never;
  return when_free(working_ ? Time{0} : due_at());
}

Time ReceiveStage::due_at() const {
  const Time arrival = first_arrival();
  if (arrival == never) return never;
  const fabric::Packet& first =
      arrival == port_.arrival() ? port_.front() : pipeline_.loopback.front();
  const Config& config = chip_.config;
  return arrival + chip_.clock.duration(
                       latency_with_copy(config.receive, first.payload_size, config.packet_copy));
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
  chip_.trace({now, taken.work, taken.leg}, sim::Step::receive, arrived,
              chip_.clock.align(due_at()));

  if (!chip_.link_up || chip_.port_state == PortState::down) return;
  if (!from_loopback_) count(taken);
  if (taken.corrupt) return;
  const std::optional<wire::Headers> headers = wire::decode(taken);
  if (!headers) return;
  arrival_ = {*headers, now, {.buffer = taken.payload, .end = taken.payload_size}};
  find_addressees(*headers);
  if (headers->grh && headers->transport == wire::Transport::ud) {
    arrival_->extra = {.buffer = chip_.simulation.buffers.take(), .end = wire::Grh::size};
    wire::Grh::from(taken.header_bytes().subspan(wire::Lrh::size))
        .store(arrival_->extra.buffer->bytes());
  }
}

void ReceiveStage::end(Time now) {
  stay_busy(now, chip_.config.receive);
  if (arrival_ && was_scattered(*arrival_)) {
    stay_busy(now + chip_.clock.duration(chip_.config.receive.interval) +
              chip_.clock.duration(chip_.config.receive_scatter));
  }
  if (arrival_ && wire::is_atomic(arrival_->headers.operation)) {
    stay_busy(when_free(now) + chip_.clock.duration(chip_.config.atomic_hold));
  }
  // The next packet needs room in the write buffer.
  if (arrival_ && arrival_->payload.moved != 0)
    stay_busy(chip_.pcie.write_room_at(arrival_->size()));
  if (!addressees_.empty()) {
    arrival_->payload.moved = 0;
    arrival_->extra.moved = 0;
    return;
  }
  arrival_.reset();
  working_ = false;
  if (from_loopback_) {
    pipeline_.loopback.pop();
  } else {
    port_.pop();
  }
}

void ReceiveStage::count(const fabric::Packet& packet) {
  Counters& counters = chip_.counters;
  counters.add(Counter::packets_received);
  counters.add(Counter::words_received, wire::packet_size(packet) / 4);
  if (is_multicast(wire::destination_of(packet))) counters.add(Counter::multicast_received);
  if (packet.corrupt) counters.add(Counter::receive_errors);
}

void ReceiveStage::find_addressees(const wire::Headers& headers) {
  if (headers.virtual_lane == wire::management_lane) return find_subnet_management_qp(headers);
  if (chip_.port_state < PortState::armed) return;
  const Qpn named{headers.dest_qp};
  if (headers.destination == chip_.lid) {
    const std::optional<Qpn> qpn =
        named == general_services_qpn ? core_.general_services_qp : named;
    if (qpn) addressees_.push(*qpn);
  } else if (is_multicast(headers.destination) && named == multicast_qpn && headers.grh &&
             headers.transport == wire::Transport::ud) {
    for (const GroupMember& member : chip_.formats.members_of(headers.grh->destination)) {
      const bool is_its_own = from_loopback_ && member.qpn == Qpn{headers.source_qp};
      if (!is_its_own || !member.blocks_loopback) addressees_.push(member.qpn);
    }
  }
}

void ReceiveStage::find_subnet_management_qp(const wire::Headers& headers) {
  const bool is_for_port =
      headers.destination == chip_.lid || headers.destination == fabric::permissive_lid;
  if (is_for_port && Qpn{headers.dest_qp} == subnet_management_qpn && core_.subnet_management_qp) {
    addressees_.push(*core_.subnet_management_qp);
  }
}

// Null if the QP silently drops the packet.
QueuePair* ReceiveStage::welcoming(Qpn qpn, Arrival& arrival) {
  const wire::Headers& headers = arrival.headers;
  QueuePair* qp = core_.find_qp(qpn);
  if (qp == nullptr || !receives_in(qp->state)) return nullptr;
  const QpContext& context = qp->context;
  if (headers.transport != transport_of(context.service)) return nullptr;
  // QP0 is in no partition, and has no Q_Key.
  if (qpn == core_.subnet_management_qp)
    return headers.virtual_lane == wire::management_lane ? qp : nullptr;

  const std::optional<std::uint8_t> pkey_index = matching_pkey_index(core_, *qp, headers.pkey);
  if (!pkey_index) {
    chip_.counters.add(Counter::pkey_violations);
    return nullptr;
  }
  arrival.pkey_index = *pkey_index;
  if (context.service != Service::ud)
    return headers.source == destination_of(chip_, context.path) ? qp : nullptr;
  if (headers.qkey == context.qkey) return qp;
  chip_.counters.add(Counter::qkey_violations);
  return nullptr;
}

bool ReceiveStage::deliver(Turn& turn, QueuePair& qp, Arrival& arrival) {
  const wire::Operation operation = arrival.headers.operation;
  const bool only_places =
      operation == wire::Operation::send || operation == wire::Operation::write;
  const bool has_context =
      only_places ? core_.contexts.load_responder(turn, qp.qpn) : core_.contexts.load(turn, qp.qpn);
  if (!has_context) return false;
  if (wire::is_response(operation)) return on_response(core_, turn, qp, arrival);
  return on_request(core_, turn, qp, arrival);
}

}  // namespace hcasim::hca::ib
