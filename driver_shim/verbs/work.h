#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>

#include "driver_shim/verbs/addressing.h"
#include "models/hca/types.h"
#include "models/host/address_space.h"
#include "sim/span.h"
#include "sim/time.h"

// Work requests, and what comes back.
namespace hcasim::verbs {

using hca::Access;
using hca::CompletionOpcode;
using hca::Cqn;
using hca::EventType;
using hca::Key;
using hca::Opcode;
using hca::Pd;
using hca::QpState;
using hca::Service;
using hca::Srqn;
using hca::Status;
using hca::WindowType;
using hca::Xrcd;

// A UD receive begins with room for a GRH, whether or not the packet had one.
inline constexpr std::uint32_t grh_bytes = 40;

// The address is the one that the key knows the memory by. Inline data has no key, and its
// address is the program's own.
struct Sge {
  bool operator==(const Sge&) const = default;

  std::uint64_t address = 0;
  std::uint32_t length = 0;
  Key lkey{};
};
// Allocates only past two entries.
using SgeList = boost::container::small_vector<Sge, 2>;

inline std::uint64_t total_length(const SgeList& sges) {
  std::uint64_t length = 0;
  for (const Sge& sge : sges) length += sge.length;
  return length;
}

constexpr bool has_data(Opcode opcode) {
  return opcode != Opcode::nop && !hca::is_key_operation(opcode);
}

struct RemoteAddress {
  std::uint64_t address = 0;
  Key rkey{};
};

// Where a UD send goes.
struct Destination {
  Path path;
  Qpn qpn{};
  std::uint32_t qkey = 0;
};

struct Bind {
  Key rkey{};  // the window's index, with its new tag
  WindowType type = WindowType::two;
  Key region{};
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  Access access = Access::none;
  bool zero_based = false;
};

// Context::map_pages() fills this in.
struct FastRegistration {
  Key key{};  // the region's index, with its new tag
  Access access = Access::none;
  host::BusAddress page_list{};
  std::uint64_t iova = 0;
  std::uint64_t length = 0;
  std::uint8_t log_page_size = 0;
  bool zero_based = false;  // the first byte is called 0, and `iova` only places it in its page
};

// Each opcode reads only the fields that it needs.
struct SendRequest {
  std::uint64_t id = 0;
  Opcode opcode = Opcode::send;
  SgeList local;
  RemoteAddress remote;
  std::uint32_t immediate = 0;
  Key invalidate{};  // by send_with_inv or local_inv
  std::uint64_t compare = 0;
  std::uint64_t swap_or_add = 0;
  Bind bind;
  FastRegistration fast_reg;
  Destination destination;
  Srqn remote_srq{};  // of XRC
  bool signaled = true;
  bool solicited = false;
  bool fence = false;
  bool inline_data = false;
  bool ip_checksum = false;      // only a hosted program asks for it
  bool invalidate_sink = false;  // a read then invalidates the lkey of its one SGE
  // On iWARP: it waits for all earlier requests. By default only fast_reg and local_inv do.
  std::optional<bool> local_fence;
};

struct ReceiveRequest {
  std::uint64_t id = 0;
  SgeList local;
};

struct Completion {
  std::uint64_t id = 0;
  Status status = Status::success;
  Qpn qpn{};
  bool is_send = false;
  sim::WorkId work = sim::WorkId::none;  // of a send
  Time visible_at{};                     // when the CQE reached host memory
  std::uint8_t vendor_error = 0;

  // The CQE of a failure holds none of the rest.
  CompletionOpcode opcode = CompletionOpcode::send;
  std::uint32_t length = 0;  // of a receive, a read or an atomic
  std::optional<std::uint32_t> immediate;
  std::optional<Key> invalidated;
  Lid source_lid{};  // UD only
  Qpn source_qpn{};  // UD only
  bool has_grh = false;
  std::optional<std::uint64_t> timestamp;  // by the card's clock, in place of the source LID
};

// The type says which of the other fields applies. Every context hears of ports and of the device.
struct AsyncEvent {
  EventType type{};
  Qpn qpn{};
  Cqn cqn{};
  Srqn srqn{};
  std::uint8_t port = 0;
};

}  // namespace hcasim::verbs
