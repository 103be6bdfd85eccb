#include "models/hca/iwarp/tcp.h"

#include <algorithm>

namespace hcasim::hca::iwarp {
namespace {

constexpr std::uint32_t duplicates_that_mean_loss = 3;

// Spread over the whole range, so that one connection's strays make no sense to the next.
Sequence initial_sequence(const Connection& connection) {
  constexpr std::uint32_t golden_ratio = 0x9e37'79b9;
  return static_cast<std::uint32_t>((raw(connection.id) + raw(connection.local.node)) *
                                    golden_ratio);
}

}  // namespace

void Tcp::send(Connection& connection, fabric::Packet packet, Flags flags, Outgoing::Kind kind,
               Time ready) {
  TcpSender& sender = connection.sender;
  wire::Segment header = header_for(connection, sender.next);
  header.syn = flags.syn;
  header.fin = flags.fin;
  header.push = flags.push;
  wire::address(packet, header);
  sender.next += sequence_length(header, packet);
  sender.unacknowledged.push({packet, header, sender.next});
  stream.push({kind, connection.id, std::move(packet), header, sender.next}, ready);
}

void Tcp::send(Connection& connection, fabric::Packet packet, Flags flags) {
  send(connection, std::move(packet), flags, Outgoing::Kind::first_copy, ready_after(chip_.now()));
}

void Tcp::send_syn(Connection& connection) {
  const Sequence first = initial_sequence(connection);
  connection.sender = {.acknowledged = first, .transmitted = first, .next = first};
  send(connection, {}, {.syn = true});
}

// It acknowledges what has been placed, so that the peer does not flush that.
void Tcp::send_reset(const Connection& connection) {
  wire::Segment header = header_for(connection, connection.sender.transmitted);
  header.reset = true;
  expedite({.kind = Outgoing::Kind::reset, .header = header}, chip_.now());
}

void Tcp::refuse(const wire::Segment& stray) {
  wire::Segment header{.source = stray.destination,
                       .destination = stray.source,
                       .source_port = stray.destination_port,
                       .destination_port = stray.source_port,
                       .sequence = stray.acknowledgement.value_or(0),
                       .reset = true};
  if (!stray.acknowledgement) header.acknowledgement = stray.sequence + 1;
  expedite({.kind = Outgoing::Kind::reset, .header = header}, chip_.now());
}

bool Tcp::prepare_to_leave(Connection& connection, Outgoing& outgoing) {
  TcpSender& sender = connection.sender;
  TcpReceiver& receiver = connection.receiver;
  if (outgoing.kind == Outgoing::Kind::ack && outgoing.end <= receiver.announced) return false;
  if (outgoing.kind == Outgoing::Kind::ack || outgoing.kind == Outgoing::Kind::duplicate_ack) {
    outgoing.header.sequence = on_wire(sender.transmitted);
    receiver.announced = std::max(receiver.announced, outgoing.end);
  } else {
    receiver.announced = receiver.acknowledgeable;
    sender.transmitted = std::max(sender.transmitted, outgoing.end);
    if (sender.deadline == never) restart_timer(connection);
  }
  if (outgoing.header.acknowledgement)
    outgoing.header.acknowledgement = on_wire(receiver.announced);
  wire::address(outgoing.packet, outgoing.header);
  return true;
}

bool Tcp::take_acknowledgement(Connection& connection, const wire::Segment& header, bool is_bare) {
  TcpSender& sender = connection.sender;
  if (!header.acknowledgement) return false;
  const Sequence end = unwrap(*header.acknowledgement, sender.acknowledged);
  if (end < sender.acknowledged || end > sender.transmitted) return false;
  if (!header.reset) sender.window = header.window;

  if (end == sender.acknowledged) {
    const bool counts = is_bare && end < sender.transmitted && end >= sender.recovery_end;
    if (counts && ++sender.duplicate_acks == duplicates_that_mean_loss) begin_recovery(connection);
    return false;
  }
  while (!sender.unacknowledged.empty() && sender.unacknowledged.front().end <= end) {
    sender.unacknowledged.pop();
  }
  sender.acknowledged = end;
  sender.duplicate_acks = 0;
  sender.timeouts = 0;
  restart_timer(connection);
  if (end < sender.recovery_end) retransmit_first(connection);
  return true;
}

void Tcp::acknowledge(Connection& connection, Time not_before, Outgoing::Kind kind) {
  connection.receiver.unanswered = 0;
  expedite({.kind = kind,
            .connection = connection.id,
            .header = header_for(connection, connection.sender.transmitted),
            .end = connection.receiver.acknowledgeable},
           not_before);
}

Connection* Tcp::take_expired(Time now) {
  while (first_deadline() <= now) {
    const Booking booking = bookings_.top();
    bookings_.pop();
    Connection* connection = table_.find(booking.second);
    if (connection == nullptr || connection->sender.deadline_booked != booking.first) continue;
    connection->sender.deadline_booked = never;
    if (connection->sender.deadline <= now) return connection;
    book(*connection);
  }
  return nullptr;
}

bool Tcp::on_timeout(Connection& connection) {
  chip_.counters.add(Counter::ack_timeouts);
  connection.sender.deadline = never;
  if (connection.sender.timeouts++ == chip_.config.tcp.retransmit_limit) return false;
  begin_recovery(connection);
  return true;
}

wire::Segment Tcp::header_for(const Connection& connection, Sequence sequence) const {
  wire::Segment header{.source = connection.local.node,
                       .destination = connection.remote.node,
                       .source_port = connection.local.port,
                       .destination_port = connection.remote.port,
                       .sequence = on_wire(sequence),
                       .window = window()};
  if (connection.phase != Phase::syn_sent) {
    header.acknowledgement = on_wire(connection.receiver.acknowledgeable);
  }
  return header;
}

Time Tcp::ready_after(Time time) const {
  const Time built = chip_.after(std::max(time, chip_.now()), chip_.config.reply.latency);
  return chip_.after(built, chip_.config.transmit.latency);
}

void Tcp::expedite(Outgoing outgoing, Time not_before) {
  wire::address(outgoing.packet, outgoing.header);
  express.push(std::move(outgoing), ready_after(not_before));
}

void Tcp::begin_recovery(Connection& connection) {
  connection.sender.recovery_end = connection.sender.transmitted;
  retransmit_first(connection);
}

void Tcp::retransmit_first(Connection& connection) {
  const Numbered& first = connection.sender.unacknowledged.front();
  expedite({Outgoing::Kind::retransmission, connection.id, first.packet, first.header, first.end},
           chip_.now());
}

void Tcp::restart_timer(Connection& connection) {
  TcpSender& sender = connection.sender;
  const Time timeout = chip_.config.tcp.retransmit_timeout * (1 << sender.timeouts);
  sender.deadline = sender.acknowledged < sender.transmitted ? chip_.now() + timeout : never;
  book(connection);
}

void Tcp::book(Connection& connection) {
  TcpSender& sender = connection.sender;
  if (sender.deadline >= sender.deadline_booked) return;
  sender.deadline_booked = sender.deadline;
  bookings_.emplace(sender.deadline, connection.id);
  timer_stage_->wake();
}

}  // namespace hcasim::hca::iwarp
