#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "models/hca/chip.h"
#include "models/hca/iwarp/connection_table.h"
#include "sim/fifo.h"

namespace hcasim::hca::iwarp {

// A segment on its way to the transmit stage, which fills in the latest acknowledgement.
struct Outgoing {
  enum class Kind : std::uint8_t {
    first_copy,
    request,   // likewise, from the request stage
    response,  // likewise, from the response stage
    retransmission,
    ack,  // left out if another segment has said as much meanwhile
    duplicate_ack,
    reset,  // needs no connection
  };

  Kind kind{};
  ConnectionId connection{};
  fabric::Packet packet;
  wire::Segment header;
  Sequence end = 0;  // of what it carries, or of what an ACK acknowledges
};

// Numbers, acknowledges and repeats segments, whatever they hold. Loss is repaired as in NewReno,
// a segment at a time, and there is no congestion window.
class Tcp {
 public:
  struct Flags {
    bool syn = false;
    bool fin = false;
    bool push = false;
  };

  Tcp(Chip& chip, ConnectionTable& table) : chip_{chip}, table_{table} {}

  std::uint32_t window() const { return chip_.config.tcp.window_bytes; }

  // Sending. A stage that has built a segment says when it is ready.
  void send(Connection& connection, fabric::Packet packet, Flags flags, Outgoing::Kind kind,
            Time ready);
  void send(Connection& connection, fabric::Packet packet, Flags flags);
  void send_syn(Connection& connection);
  void send_reset(const Connection& connection);
  // Answers a segment that belongs to no connection.
  void refuse(const wire::Segment& stray);
  // For the transmit stage. False if the segment need not leave after all.
  bool prepare_to_leave(Connection& connection, Outgoing& outgoing);

  // Receiving. The first returns whether more of the stream has been acknowledged.
  bool take_acknowledgement(Connection& connection, const wire::Segment& header, bool is_bare);
  void acknowledge(Connection& connection, Time not_before,
                   Outgoing::Kind kind = Outgoing::Kind::ack);

  // Timers. None expires before the first.
  void set_timer_stage(sim::Stage& stage) { timer_stage_ = &stage; }
  Time first_deadline() const { return bookings_.empty() ? never : bookings_.top().first; }
  // Null if no more have expired.
  Connection* take_expired(Time now);
  // False if it is time to give up.
  bool on_timeout(Connection& connection);

  // First copies leave in order, and all else overtakes them.
  sim::Fifo<Outgoing> stream{SIZE_MAX};
  sim::Fifo<Outgoing> express{SIZE_MAX};

 private:
  using Booking = std::pair<Time, ConnectionId>;

  wire::Segment header_for(const Connection& connection, Sequence sequence) const;
  Time ready_after(Time time) const;
  void expedite(Outgoing outgoing, Time not_before);
  void begin_recovery(Connection& connection);
  void retransmit_first(Connection& connection);
  void restart_timer(Connection& connection);
  void book(Connection& connection);

  Chip& chip_;
  ConnectionTable& table_;
  // As in Deadlines, a booking is corrected only when it comes up.
  std::priority_queue<Booking, std::vector<Booking>, std::greater<>> bookings_;
  sim::Stage* timer_stage_ = nullptr;
};

// How many sequence numbers a segment takes.
inline std::uint32_t sequence_length(const wire::Segment& header, const fabric::Packet& packet) {
  return wire::stream_size(packet) + (header.syn || header.fin ? 1 : 0);
}

}  // namespace hcasim::hca::iwarp
