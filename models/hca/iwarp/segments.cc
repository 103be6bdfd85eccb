#include "models/hca/iwarp/segments.h"

#include <algorithm>
#include <cstdlib>

namespace hcasim::hca::iwarp {
namespace {

constexpr std::uint32_t segments_per_ack = 2;

void synchronise(Connection& connection, const wire::Segment& syn) {
  const Sequence first = Sequence{syn.sequence} + 1;
  connection.receiver = {.expected = first, .acknowledgeable = first, .announced = first - 1};
  connection.sender.window = syn.window;
}

bool ends_stream(const wire::Segment& header, const fabric::Packet& packet) {
  const auto decoded = wire::decode_fpdu(packet);
  const auto* fpdu = std::get_if<wire::Fpdu>(&decoded);
  return header.fin || (fpdu != nullptr && fpdu->message == wire::Message::terminate);
}

}  // namespace

std::optional<Arrival> Segments::admit(const fabric::Packet& packet) {
  const std::optional<wire::Segment> header = wire::decode_segment(packet);
  if (!header || header->destination != chip_.lid) return std::nullopt;
  Connection* connection =
      stack_.table.find(header->destination_port, {header->source, header->source_port});
  if (connection == nullptr) {
    on_stray(*header);
  } else if (connection->phase == Phase::syn_sent) {
    on_answer_to_syn(*connection, *header);
  } else if (header->reset) {
    on_reset(*connection, *header);
  } else {
    const bool is_bare = sequence_length(*header, packet) == 0;
    on_acknowledgement(*connection, *header, is_bare);
    if (!is_bare && sort(*connection, *header, packet)) return arrival_of(*connection, packet);
    stack_.remove_if_done(*connection);
  }
  return std::nullopt;
}

bool Segments::deliver(Turn& turn, std::optional<Arrival>& arrival) {
  Connection* connection = stack_.table.find(arrival->connection);
  if (connection != nullptr && receives_fpdus_in(connection->phase) && !arrival->header.fin) {
    const Progress progress = place(stack_, turn, *connection, *arrival);
    if (progress == Progress::stalled) return false;
  }
  // What is refused is never acknowledged, so its sender cannot take it for a success.
  const bool goes_on = connection != nullptr && connection->phase < Phase::terminating;
  arrival = goes_on ? step_past(*connection, *arrival) : std::nullopt;
  return true;
}

void Segments::on_stray(const wire::Segment& header) {
  if (header.reset) return;
  const bool opens = header.syn && !header.acknowledgement;
  if (!opens || !stack_.listening_ports.contains(header.destination_port)) {
    return tcp_.refuse(header);
  }
  Connection& connection = stack_.table.open({header.destination, header.destination_port},
                                             {header.source, header.source_port});
  connection.phase = Phase::awaiting_request;
  synchronise(connection, header);
  tcp_.send_syn(connection);
}

void Segments::on_answer_to_syn(Connection& connection, const wire::Segment& header) {
  if (header.acknowledgement != on_wire(connection.sender.next)) {
    // The peer still has an earlier connection between these ports.
    if (header.acknowledgement && !header.reset) tcp_.refuse(header);
  } else if (header.reset) {
    stack_.drop(connection, ConnectionEvent::Kind::refused);
  } else if (header.syn) {
    synchronise(connection, header);
    tcp_.take_acknowledgement(connection, header, false);
    negotiation_.send_request(connection);
  }
}

void Segments::on_reset(Connection& connection, const wire::Segment& header) {
  const Sequence expected = connection.receiver.expected;
  if (std::abs(unwrap(header.sequence, expected) - expected) > tcp_.window()) return;
  on_acknowledgement(connection, header, false);
  stack_.drop(connection, ConnectionEvent::Kind::reset);
}

void Segments::on_acknowledgement(Connection& connection, const wire::Segment& header,
                                  bool is_bare) {
  if (!tcp_.take_acknowledgement(connection, header, is_bare) || connection.qp == nullptr) return;
  QueuePair& qp = *connection.qp;
  sim::Queue<SentMessage>& sent = connection.outbound.sent;
  for (; !sent.empty() && sent.front().end <= connection.sender.acknowledged; sent.pop()) {
    stack_.core.finish(qp, *qp.send.find(sent.front().counter), Status::success);
  }
  stack_.resume(connection);
}

bool Segments::sort(Connection& connection, const wire::Segment& header,
                    const fabric::Packet& packet) {
  // After a Terminate the card only waits for the peer to give up, which it may have done itself.
  if (connection.phase == Phase::terminating) {
    if (ends_stream(header, packet)) stack_.abort(connection, ConnectionEvent::Kind::terminated);
    return false;
  }
  TcpReceiver& receiver = connection.receiver;
  const Sequence sequence = unwrap(header.sequence, receiver.expected);
  if (sequence == receiver.expected && !header.syn && !receiver.finished) return true;

  if (sequence < receiver.expected) {
    chip_.counters.add(Counter::duplicates_received);
  } else if (sequence - receiver.expected < tcp_.window() && !header.syn) {
    receiver.early.try_emplace(sequence, packet);
  }
  tcp_.acknowledge(connection, chip_.now(), Outgoing::Kind::duplicate_ack);
  return false;
}

std::optional<Arrival> Segments::step_past(Connection& connection, const Arrival& arrival) {
  TcpReceiver& receiver = connection.receiver;
  receiver.expected += sequence_length(arrival.header, arrival.packet);
  const auto following = receiver.early.extract(receiver.expected);
  // Acknowledging part of a run that is here already would make the peer repeat the rest.
  if (following.empty()) receiver.acknowledgeable = receiver.expected;

  if (arrival.header.fin) {
    receiver.finished = true;
    stack_.wind_down(connection, ConnectionEvent::Kind::closed);
  } else if (connection.phase < Phase::awaiting_ready) {
    negotiation_.on_start_frame(connection, arrival.packet);
    if (connection.phase == Phase::ended) return std::nullopt;
  }

  ++receiver.unanswered;
  if (!following.empty()) return arrival_of(connection, following.mapped());
  if (arrival.header.push || arrival.header.fin || !receiver.early.empty() ||
      receiver.unanswered >= segments_per_ack) {
    // It leaves no sooner than the data has left the card for memory.
    const Time data_left = arrival.payload.finished - chip_.pcie.latency();
    tcp_.acknowledge(connection, std::max(arrival.placed_at, data_left));
  }
  return std::nullopt;
}

Arrival Segments::arrival_of(const Connection& connection, const fabric::Packet& packet) const {
  return {.connection = connection.id,
          .packet = packet,
          .header = *wire::decode_segment(packet),
          .began = chip_.now(),
          .payload = {.buffer = packet.payload, .end = packet.payload_size}};
}

}  // namespace hcasim::hca::iwarp
