#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "models/hca/descriptors.h"
#include "models/hca/key_entry.h"

// How a driver has set up each queue.
namespace hcasim::hca {

// A registered region, and the protection domain that it must belong to.
struct RingRegion {
  Key key{};
  Pd pd{};
};

// Equal slots in host memory.
struct Ring {
  PageList pages;
  std::uint64_t offset = 0;   // of slot 0, from the page list's byte 0
  std::uint32_t entries = 0;  // 0 for no ring
  std::uint32_t stride = 0;   // a power of two, at most 2048
  // Either takes the place of `pages`. In a region, `offset` is an address.
  std::optional<RingRegion> region;
  std::optional<host::BusAddress> contiguous;

  std::uint32_t slot_of(std::uint32_t counter) const { return counter % entries; }
  std::uint64_t offset_of(std::uint32_t counter) const {
    return offset + std::uint64_t{slot_of(counter)} * stride;
  }
  // The reverse. An address outside the ring gives some slot inside it.
  std::uint32_t slot_at(std::uint64_t address) const {
    return slot_of(static_cast<std::uint32_t>((address - offset) / stride));
  }
  // A count in 32 bits that has the same slot, on a lap of the same parity.
  std::uint32_t counter_for(std::uint64_t count) const {
    const std::uint64_t two_laps = 2 * std::uint64_t{entries};
    return static_cast<std::uint32_t>(std::has_single_bit(entries) ? count : count % two_laps);
  }
};

// Numbers a page of doorbells (a UAR). A queue heeds only its own.
enum class DoorbellPage : std::uint32_t {};

struct ReceiveQueueContext {
  Ring ring;
  host::BusAddress record{};  // where software counts the receives that it has posted
  bool shared = false;        // only the front end cares
};

struct SrqContext {
  ReceiveQueueContext queue;
  Pd pd{};
  Xrcd xrcd{};
  std::optional<Cqn> xrc_cq;  // only an XRC SRQ has a CQ of its own
  DoorbellPage doorbell_page{};
};

struct SrqProgress {
  bool broken = false;
  std::uint32_t limit = 0;  // 0 once its event has been raised
  std::uint32_t receives_taken = 0;
};

// Numbered as in PortInfo. From `initialize` on, a port carries subnet management packets. It
// receives others when armed, and sends them when active.
enum class PortState : std::uint8_t { down = 1, initialize, armed, active };

inline constexpr std::uint16_t default_pkey = 0xffff;
using PkeyTable = std::array<std::uint16_t, 128>;

inline constexpr std::uint8_t retry_for_ever = 7;  // as an RNR retry count

struct QpContext {
  Service service = Service::rc;
  // Sends carry their own packet headers (mlx4's MLX transport). Only the front end cares.
  bool raw_headers = false;
  Pd pd{};
  DoorbellPage doorbell_page{};
  Ring send_ring;
  ReceiveQueueContext receive_queue;
  std::optional<Srqn> srq;  // in place of a receive queue
  Xrcd xrcd{};
  Cqn send_cq{};
  Cqn receive_cq{};
  bool may_fast_register = false;
  std::optional<Key> reserved_lkey;  // stands for bus addresses
  Access remote_access = Access::none;
  std::uint32_t qkey = 0;
  std::uint16_t pkey_index = 0;
  bool report_drained = false;  // read on going from RTS to SQD
  bool signals_all = false;
  bool send_headroom = false;  // software has promised to stamp it; only observers care
  // Where the card says how far it has fetched. See Formats::encode_send_tail().
  std::optional<host::BusAddress> send_tail_record;
  std::uint64_t user_context = 0;  // comes back in every completion

  // The connection.
  Path path;
  Qpn remote_qpn{};
  std::uint32_t mtu = 0;  // on InfiniBand, 256 to 4096
  std::uint32_t max_message_bytes = 0;
  std::uint32_t receive_psn = 0;  // read on entering RTR
  std::uint32_t send_psn = 0;     // read on going from RTR to RTS
  std::uint32_t responder_resources = 0;
  std::uint32_t initiator_depth = 0;
  std::uint8_t timeout = 0;
  std::uint8_t retry_count = 0;
  std::uint8_t rnr_retry = 0;
  std::uint8_t min_rnr_timer = 0;
};

// What a query finds.
struct QpProgress {
  QpState state = QpState::reset;
  std::uint32_t next_send_psn = 0;
  std::uint32_t next_receive_psn = 0;
  std::uint32_t sends_retired = 0;
  std::uint32_t receives_taken = 0;
  bool draining = false;
};

// An armed CQ's event waits for `count` CQEs, or for `period` after the first. 0 turns it off.
struct CqModeration {
  std::uint32_t count = 0;
  Time period{};
};

struct CqContext {
  Ring ring;
  host::BusAddress record{};  // where software counts the CQEs that it has read
  DoorbellPage doorbell_page{};
  Eqn eq{};
  bool ignore_overrun = false;
  bool timestamps = false;  // only the front end cares
  CqModeration moderation;
  // Entries that stay empty, where the record could not tell a full ring from an empty one.
  std::uint32_t spare_entries = 0;
};

struct EqContext {
  Ring ring;
  std::uint32_t vector = 0;
  bool armed = false;
};

}  // namespace hcasim::hca
