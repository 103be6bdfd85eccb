#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "fabric/iwarp/fpdu.h"
#include "fabric/iwarp/segment.h"
#include "models/hca/iwarp/connections.h"
#include "models/hca/iwarp/failures.h"
#include "models/hca/queue_pair.h"
#include "sim/queue.h"

// What the iWARP transport remembers for each connection.
namespace hcasim::hca::iwarp {

namespace wire = fabric::iwarp;

// A TCP sequence number that never wraps. The wire carries its low 32 bits.
using Sequence = std::int64_t;

constexpr std::uint32_t on_wire(Sequence sequence) { return static_cast<std::uint32_t>(sequence); }
// The sequence number nearest to `reference` that has these 32 bits.
constexpr Sequence unwrap(std::uint32_t sequence, Sequence reference) {
  return reference + static_cast<std::int32_t>(sequence - on_wire(reference));
}

// A segment that takes sequence numbers, and so must be acknowledged.
struct Numbered {
  fabric::Packet packet;
  wire::Segment header;
  Sequence end = 0;
};

struct TcpSender {
  bool has_room() const { return next + wire::max_segment_size <= acknowledged + window; }

  Sequence acknowledged = 0;  // the first that is not
  Sequence transmitted = 0;   // the first that has never left
  Sequence next = 0;
  std::uint32_t window = 0;  // the peer's
  sim::Queue<Numbered> unacknowledged;

  std::uint32_t duplicate_acks = 0;
  std::uint32_t timeouts = 0;  // in a row
  Sequence recovery_end = 0;   // a loss is being repaired until all before this is acknowledged
  Time deadline = never;
  Time deadline_booked = never;
};

struct TcpReceiver {
  Sequence expected = 0;
  Sequence acknowledgeable = 0;  // lags while the segments behind a gap are being taken up
  Sequence announced = 0;        // the highest acknowledgement that has left
  std::uint32_t unanswered = 0;  // segments since an acknowledgement was last queued
  bool finished = false;         // the peer's FIN has come
  std::map<Sequence, fabric::Packet> early;
};

// A Send or a Write whose last segment has been built.
struct SentMessage {
  std::uint32_t counter = 0;  // of its WQE
  Sequence end = 0;
};

struct AwaitedRead {
  std::optional<std::uint32_t> counter;  // the ready-to-receive message has no WQE
  Sge sink;
  std::uint32_t received = 0;
};

struct OwedResponse {
  wire::ReadRequest read;
  sim::WorkId work = sim::WorkId::none;
};

// A message leaves whole before the next begins, so requests and responses take turns.
enum class Speaker : std::uint8_t { requester, responder };

struct Outbound {
  std::uint32_t send_msn = 1;
  std::uint32_t read_msn = 1;
  sim::Queue<SentMessage> sent;
  sim::Queue<AwaitedRead> reads;
  sim::Queue<OwedResponse> responses;

  // The message that is being built, or else the last one.
  Speaker speaker = Speaker::requester;
  std::uint32_t offset = 0;
  Transfer payload;
  bool mid_message = false;
  bool requester_waits = false;  // it has started a request, and built none of it

  // Sent in a Terminate once the WQE at fault has retired.
  std::optional<Failure> failure;
};

struct Inbound {
  std::uint32_t send_msn = 1;
  std::uint32_t read_msn = 1;
  std::uint32_t send_offset = 0;
};

enum class Phase : std::uint8_t {
  syn_sent,
  awaiting_reply,
  awaiting_request,
  awaiting_driver,
  awaiting_ready,  // accepted, but the initiator must speak first
  streaming,
  draining,  // a FIN follows what is under way
  fin_sent,
  // The QP and the driver are done with it, and TCP is not.
  lingering,
  terminating,
  ended,
};

constexpr bool receives_fpdus_in(Phase phase) {
  return phase >= Phase::awaiting_ready && phase <= Phase::fin_sent;
}

struct Connection {
  ConnectionId id{};
  Endpoint local;
  Endpoint remote;
  Phase phase = Phase::syn_sent;
  QueuePair* qp = nullptr;
  bool known_to_driver = false;
  Offer own;  // with its ORD cut down to the peer's IRD, once that is known
  Offer peer;

  TcpSender sender;
  TcpReceiver receiver;
  Outbound outbound;
  Inbound inbound;
};

}  // namespace hcasim::hca::iwarp
