#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "driver_shim/verbs/specs.h"
#include "driver_shim/verbs/work_completion.h"

// What an Observer is told of a provider's work. Spans last only for the call that they come in.
namespace hcasim::verbs {

// The memory of the program that a provider is part of.
class ProgramMemory {
 public:
  virtual ~ProgramMemory() = default;
  // What is not mapped reads as all-ones.
  virtual void read(host::VirtualAddress address, Bytes into) const = 0;
  // Where the card finds a byte of a pinned queue.
  virtual std::optional<host::BusAddress> bus_address(host::VirtualAddress address) const = 0;
};

struct QpCapacity {
  std::uint32_t send_requests = 64;
  std::uint32_t receive_requests = 64;
  std::uint32_t send_sges = 2;
  std::uint32_t receive_sges = 1;
  std::uint32_t inline_bytes = 0;
};

// Each of these joins what the driver was given to what the program was promised.
struct CqInfo {
  ContextId context{};
  Cqn cqn{};
  CqSpec spec;
  std::uint32_t capacity = 0;
  std::optional<host::VirtualAddress>
      arm_record;  // if the provider named one apart from the spec's
};

struct SrqInfo {
  ContextId context{};
  Srqn srqn{};
  SrqSpec spec;
  std::uint32_t capacity = 0;
  std::uint32_t sges = 0;
};

struct QpInfo {
  ContextId context{};
  Qpn qpn{};
  QpSpec spec;
  QpCapacity capacity;
  bool signal_all = false;  // as the program asked
  std::optional<host::VirtualAddress>
      send_record;  // if the provider named one apart from the spec's
};

enum class QueueKind : std::uint8_t { send, receive, shared_receive, completion };

struct QueueId {
  friend auto operator<=>(const QueueId&, const QueueId&) = default;

  QueueKind kind{};
  std::uint32_t number = 0;  // of the QP, SRQ or CQ
};
constexpr QueueId send_queue(Qpn qpn) { return {QueueKind::send, raw(qpn)}; }
constexpr QueueId receive_queue(Qpn qpn) { return {QueueKind::receive, raw(qpn)}; }
constexpr QueueId shared_queue(Srqn srqn) { return {QueueKind::shared_receive, raw(srqn)}; }
constexpr QueueId completion_queue(Cqn cqn) { return {QueueKind::completion, raw(cqn)}; }

enum class DoorbellPage : std::uint8_t { uar, blueflame };

// A store to a context's registers. A BlueFlame push may come whole, or in pieces.
struct DoorbellStore {
  ContextId context{};
  DoorbellPage page{};
  std::uint32_t offset = 0;  // in the page
  ConstBytes bytes;
};

// One thing that a provider did during a call. A wider store is several steps.
struct Step {
  enum class Kind : std::uint8_t {
    store,            // to a ring or a record
    load,             // from a CQ's ring
    uar_store,        // `address` is the offset in the page
    blueflame_store,  // likewise
    to_device_barrier,
    from_device_barrier,
    write_combining_start,
    write_combining_flush,
  };

  Kind kind{};
  std::uint8_t length = 0;
  std::uint64_t address = 0;
  std::array<std::uint8_t, 16> bytes{};  // what a store left there
};

// The steps of one call, in the program's order. It is empty unless their order is watched.
struct Trace {
  std::span<const Step> steps;
  bool has_barriers = false;  // the provider was built with the hooks, so a missing one is missing
  bool has_loads = false;
};

// A post that has returned. Binding a type 1 window is a post of one send.
struct Post {
  std::size_t length() const { return sends.size() + receives.size(); }
  // Those before the bad request. A failure that names none is taken to have accepted none.
  std::size_t accepted() const { return result == 0 ? length() : bad_request.value_or(0); }

  QueueId queue;
  // One of the two. An opcode that has no name here is given as `nop`, and is not judged.
  std::span<const SendRequest> sends;
  std::span<const ReceiveRequest> receives;
  int result = 0;
  std::optional<std::size_t>
      bad_request;                 // its place in the list, if the pointer is to one of them
  bool all_or_none = false;        // the provider refuses a whole list for any one of its requests
  bool knows_destinations = true;  // the paths of UD sends are filled in
  Trace trace;
  std::string_view caller;
};

// A poll that has returned. An empty one may be left out, unless a CQE may have been waiting.
struct Poll {
  Cqn cqn{};
  std::uint32_t most = 1;
  int result = 0;                          // how many it gave, or below zero for a failure
  std::span<const WorkCompletion> after;   // as many as it gave
  std::span<const WorkCompletion> before;  // the same entries, if the caller lent a buffer
  WcFields fields = wc_field::all;         // that the caller can see
  // What Observer::cqes_written() said before the poll began. Without it, the card stood still.
  std::optional<std::uint64_t> cqes_before;
  bool index_published = true;  // false between ibv_start_poll() and ibv_end_poll()
  Trace trace;
  std::string_view caller;
};

// A request for a completion event that has returned.
struct Arm {
  Cqn cqn{};
  bool solicited_only = false;
  std::optional<std::uint32_t> events;  // how many of the CQ's the provider has been told of
  Trace trace;
  std::string_view caller;
};

}  // namespace hcasim::verbs
