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

struct Datagram {
  Path path;
  Qpn qpn{};
  std::uint32_t qkey = 0;  // with its top bit set, the QP's own is used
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

struct FastRegister {
  Key key{};
  host::BusAddress page_list{};  // in the format of translation entries
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::uint32_t first_byte_offset = 0;
  std::uint32_t page_shift = 0;
  Access access = Access::none;
};

struct SendWqe {
  Opcode opcode = Opcode::nop;
  bool signaled = false;
  bool solicited = false;
  bool fence = false;
  bool strongly_ordered = false;
  std::uint32_t immediate = 0;
  Key invalidate{};  // of a send-with-invalidate or a local invalidate
  std::uint64_t remote_address = 0;
  Key remote_key{};
  Srqn remote_srq{};  // for XRC
  std::variant<std::monostate, Datagram, AtomicOperands, Bind, FastRegister> details;

  // The payload is the inline bytes, then the gather list.
  sim::BufferRef inline_data;
  std::uint32_t inline_length = 0;
  SgeList sges;
};

struct ReceiveWqe {
  SgeList sges;
  std::uint32_t next_slot = 0;  // where the following WQE lies, modulo the queue's size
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
};

struct Completion {
  Qpn qpn{};
  bool is_send = false;
  // The WQE's operation. For a receive, the sender's: one of the sends, or a write with immediate.
  Opcode opcode = Opcode::nop;
  Status status = Status::success;
  std::uint32_t wqe_index = 0;  // a send's counter, or a receive's slot
  std::uint32_t byte_count = 0;
  std::uint32_t immediate = 0;
  Key invalidated{};
  bool solicited = false;
  Source source;
  std::optional<Srqn> xrc_srq;
  std::int64_t cycle = 0;  // when the CQE was built
};

// The entries of an event queue.
struct CompletionEvent {
  Cqn cqn{};
};
struct AsyncEvent {
  EventType type{};
  std::uint32_t number = 0;  // of the QP, CQ, SRQ or port
};
struct CommandEvent {
  std::uint16_t token = 0;
  std::uint8_t status = 0;
  std::uint64_t output = 0;
};
using Event = std::variant<CompletionEvent, AsyncEvent, CommandEvent>;

}  // namespace hcasim::hca
