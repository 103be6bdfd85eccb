#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <variant>

#include "fabric/ib/headers.h"
#include "models/hca/types.h"
#include "models/host/memory.h"
#include "sim/buffer.h"
#include "sim/time.h"

// What a front end makes of the descriptors in host memory, and what it turns into descriptors.
namespace hcasim::hca {

struct Sge {
  std::uint64_t address = 0;
  std::uint32_t length = 0;
  Key key{};
};
using SgeList = boost::container::small_vector<Sge, 2>;

using fabric::ib::Gid;
using fabric::ib::GlobalRoute;

struct Path {
  Lid destination{};
  std::uint8_t service_level = 0;
  std::optional<GlobalRoute> global;  // the card fills in its source
};

// The fields that software chooses only when it builds a datagram's headers itself.
struct RawHeaders {
  std::uint32_t psn = 0;
  std::uint16_t pkey = 0;
  Lid source{};
  bool keeps_source = false;  // otherwise the port's own LID takes its place
  std::uint8_t virtual_lane = 0;
};

struct Datagram {
  Path path;
  Qpn qpn{};
  std::uint32_t qkey = 0;  // with its top bit set, the QP's own is used
  // Where the path is still to be read from. See Formats::decode_address_vector().
  std::optional<Sge> address_vector;
  std::optional<RawHeaders> raw;
};

struct AtomicOperands {
  std::uint64_t swap_or_add = 0;
  std::uint64_t compare = 0;
};

struct Bind {
  Key window{};  // its new key
  Key region{};
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  Access access = Access::none;
  WindowType type = WindowType::one;
  bool zero_based = false;
};

// Where a fast registration's pages are named.
enum class PageSource : std::uint8_t {
  list,        // at `page_list`, from where the card copies them into the region's translations
  table,       // from `first_translation` on, where software has put them
  contiguous,  // nowhere: they follow one another from `first_page`
};

struct FastRegister {
  Key key{};
  host::BusAddress page_list{};  // in the format of translation entries
  std::uint64_t start = 0;       // 0 if it is zero-based
  std::uint64_t length = 0;
  std::uint32_t first_byte_offset = 0;
  std::uint32_t page_shift = 0;
  Access access = Access::none;
  bool zero_based = false;
  PageSource source = PageSource::list;
  std::uint64_t first_translation = 0;
  host::BusAddress first_page{};
  bool two_level = false;  // see PageList
};

// What a chained send WQE's predecessor, or its doorbell, says of it.
struct WqeLink {
  std::uint32_t slot = 0;  // modulo the ring's size
  std::uint32_t bytes = 0;
  std::uint8_t opcode = 0;  // in the family's own code
  bool fence = false;
};

struct SendWqe {
  Opcode opcode = Opcode::nop;
  bool signaled = false;
  bool solicited = false;
  bool fence = false;        // it waits for earlier reads and atomics
  bool local_fence = false;  // it waits for all earlier requests
  bool strongly_ordered = false;
  std::uint32_t immediate = 0;
  Key invalidate{};  // of a send or read with invalidate, or a local invalidate
  std::uint64_t remote_address = 0;
  Key remote_key{};
  Srqn remote_srq{};  // for XRC
  std::variant<std::monostate, Datagram, AtomicOperands, Bind, FastRegister> details;

  // The payload is the inline bytes, then the gather list.
  sim::BufferRef inline_data;
  std::uint32_t inline_length = 0;
  SgeList sges;

  // Where the next WQE lies. Fill these in for a malformed WQE too.
  std::uint32_t slots = 1;      // that this one takes, for SendLayout::quanta
  std::optional<WqeLink> next;  // for SendLayout::chains, unless its post ends here
};

struct ReceiveWqe {
  SgeList sges;
  std::uint32_t next_slot = 0;   // where the following WQE lies, modulo the queue's size
  std::uint32_t next_bytes = 0;  // its size, if this one says
  bool linked = true;            // if not, the card still goes where `next_slot` says
  bool valid = true;             // for ReceiveNotice::valid_bit
};

struct GroupMember {
  Qpn qpn{};
  bool blocks_loopback = false;  // it does not get what it sends itself
};
using GroupMembers = boost::container::small_vector<GroupMember, 2>;

// Who sent a received message.
struct Source {
  Qpn qpn{};
  Lid lid{};
  std::uint8_t service_level = 0;
  bool has_grh = false;
  std::uint8_t pkey_index = 0;  // of a datagram's partition, in the receiver's table
};

struct Completion {
  Qpn qpn{};
  bool is_send = false;
  // The WQE's operation. For a receive, the sender's: one of the sends, or a write with immediate.
  Opcode opcode = Opcode::nop;
  Status status = Status::success;
  std::uint32_t wqe_index = 0;  // a send's SendPlace::position, or a receive's slot
  std::uint32_t byte_count = 0;
  std::uint32_t immediate = 0;
  Key invalidated{};
  bool solicited = false;
  Source source;
  std::optional<Srqn> xrc_srq;
  std::int64_t cycle = 0;          // when the CQE was built
  std::uint64_t wqe_address = 0;   // Ring::offset_of() the WQE
  std::uint64_t user_context = 0;  // the QP's
  // For FlushStyle::counted: the send doorbells after this WQE's, or the receives after it.
  std::uint32_t doorbells_after = 0;
};

// The entries of an event queue.
struct CompletionEvent {
  Cqn cqn{};
};
struct AsyncEvent {
  EventType type{};
  std::uint32_t number = 0;  // of the QP, CQ, SRQ or port
  std::uint32_t cause = 0;   // in the transport's own code, if it has any
};
struct CommandEvent {
  std::uint16_t token = 0;
  std::uint8_t status = 0;
  std::uint64_t output = 0;
};
using Event = std::variant<CompletionEvent, AsyncEvent, CommandEvent>;

}  // namespace hcasim::hca
