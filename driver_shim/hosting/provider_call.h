#pragma once

// How the preload library describes a call into the provider, for the checker. Each thread has one
// ProviderCall, which the simulator reads from the program's memory, as it does all that the call
// points to. So a bad pointer harms nobody, and a call that never returns can still be named.

#include <array>
#include <cstdint>

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::protocol {

enum class ProviderVerb : std::uint32_t {
  none,
  post_send,  // `subject` is the list, as for the next three.
  post_recv,
  post_srq_recv,
  bind_mw,  // As a list of one send.
  poll_cq,  // `subject` is the array of ibv_wc.
  start_poll,
  next_poll,
  end_poll,
  req_notify_cq,
  create_cq,
  resize_cq,
  destroy_cq,
  create_srq,
  destroy_srq,
  create_qp,
  reset_qp,
  destroy_qp,
  create_ah,  // `subject` is the ibv_ah, and `other` its ibv_ah_attr.
  destroy_ah,
};

// What the provider has promised. A CQ has only `receives`, and an SRQ those and their entries.
struct Capacity {
  std::uint32_t sends = 0;
  std::uint32_t receives = 0;
  std::uint32_t send_sges = 0;
  std::uint32_t receive_sges = 0;
  std::uint32_t inline_bytes = 0;
};

enum class StepKind : std::uint8_t {
  store,
  load,
  mmio_store,  // Its address is the offset in the file.
  to_device_barrier,
  from_device_barrier,
  write_combining_start,
  write_combining_flush,
};

struct Step {
  StepKind kind{};
  std::uint8_t length = 0;
  std::uint64_t address = 0;
  std::array<std::uint8_t, 16> bytes{};
};

inline constexpr std::uint32_t max_steps = 1U << 17;

struct Trace {
  std::uint64_t steps = 0;  // The address of the first.
  std::uint32_t count = 0;
  bool has_barriers = false;
  bool has_loads = false;
};

using CallerName = std::array<char, 96>;

struct ProviderCall {
  ProviderVerb verb = ProviderVerb::none;
  std::uint32_t thread = 0;
  FileId file;
  std::uint32_t handle = 0;  // The kernel's, for the queue.
  std::int32_t result = 0;
  std::uint64_t subject = 0;
  std::uint64_t other = 0;        // A post's bad request, or a copy of a poll's array as it was.
  std::uint32_t most = 0;         // Of a poll.
  std::uint32_t events = 0;       // That the program has been given for the CQ that it arms.
  std::uint64_t cqes_before = 0;  // Status::cqes_written, as the poll began.
  std::uint64_t wc_flags = 0;     // With which an extended CQ was made.
  bool solicited_only = false;
  bool signal_all = false;
  Capacity capacity;
  Trace trace;
  CallerName caller{};
};

struct Range {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

// The reply to the report of a queue's creation or resize: its rings, and then its records.
using QueueMemory = std::array<Range, 3>;

}  // namespace hcasim::hosting::protocol
