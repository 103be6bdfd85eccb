#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "models/hca/key_rules.h"
#include "sim/probe.h"
#include "sim/time.h"

// The facts that a card states for observers.
namespace hcasim::hca {

enum class KeyChange : std::uint8_t {
  installed,  // by command: a region registered, or a fast region or window allocated
  removed,    // by command
  bound,
  unbound,  // a type 1 window's zero-length bind
  fast_registered,
  invalidated_locally,
  invalidated_remotely,
  mapped,  // an FMR, by the CPU
  unmapped,
};

// Emitted when the change takes effect. Invalidating a free key counts too.
struct KeyChanged {
  Time time;
  std::int64_t cycle;
  KeyChange change;
  std::uint32_t index;  // in the key table
  KeyEntry entry;       // afterwards
  Qpn qpn;              // that did it, unless it was a command
  Lid peer;             // that asked for a remote invalidation
};

struct KeyRefused {
  Time time;
  std::int64_t cycle;
  KeyUse use;
  KeyFault fault;
  std::uint32_t index;
  Key key;
  std::uint64_t address;
  std::uint64_t length;
  KeyUser user;
  KeyEntry entry;    // that the key selected
  sim::WorkId work;  // the sender's request, on whichever node
  // A read that had been answered already, and that the transport asked for again.
  bool duplicate = false;
};

// Loopback packets too.
struct PacketSent {
  Qpn qpn;
  bool retransmission;
  std::uint32_t wire_bytes;
};

enum class CacheKind : std::uint8_t { qp_context, mpt, mtt };
struct CacheMissed {
  CacheKind cache;
};

struct QpStateChanged {
  Time time;
  Qpn qpn;
  QpState from;
  QpState to;
};

// A receive queue: a QP's own, or a shared one.
using ReceiveQueueId = std::variant<Qpn, Srqn>;

// The card has taken a send WQE, which may be malformed. The bytes last only for the event.
struct SendFetched {
  Qpn qpn;
  std::uint32_t counter;
  ConstBytes bytes;
  bool pushed;  // with its doorbell
};

// Likewise a receive WQE.
struct ReceiveFetched {
  ReceiveQueueId queue;
  std::uint32_t slot;
  ConstBytes bytes;
};

// The card has fetched a receive WQE that names no successor, and has latched that link anyway.
struct ReceiveUnlinked {
  Time time;
  std::int64_t cycle;
  ReceiveQueueId queue;
  std::uint32_t counter;  // how many receives the card had fetched from the queue before it
  std::uint32_t slot;
  std::uint64_t wqe_address;
  std::uint32_t next_slot;  // where the card will look next
};

// The stages of the pipeline. Both transports have them all.
enum class Block : std::uint8_t {
  doorbell,
  wqe_fetch,
  keys,
  requester,
  reply,
  transmit,
  receive,
  retire,
  flush,
  completion,
  events,
  timers,  // never occupied
};

// A stage can take no other item. This begins now or later, and overlaps no other of the stage's.
struct StageOccupied {
  Block stage;
  bool stalled;  // it waits, as for a cache line, and will then try the same item again
  Time begin;
  Time end;
};

struct FifoLevel {
  std::string_view name;
  sim::Probe<std::size_t>* probe;
};

struct Probes {
  sim::Probe<KeyChanged> key_changed;
  sim::Probe<KeyRefused> key_refused;
  sim::Probe<PacketSent> packet_sent;
  sim::Probe<CacheMissed> cache_missed;
  sim::Probe<QpStateChanged> qp_state_changed;
  sim::Probe<SendFetched> send_fetched;
  sim::Probe<ReceiveFetched> receive_fetched;
  sim::Probe<ReceiveUnlinked> receive_unlinked;
  sim::Probe<StageOccupied> stage_occupied;
  std::vector<FifoLevel> fifos;  // complete once the card is built
};

}  // namespace hcasim::hca
