#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/hca/types.h"
#include "scenarios/engine/scenario_indices.h"
#include "scenarios/engine/scenario_location.h"
#include "sim/time.h"

// The steps of a script. A post may reach outside its region, or name a key that is dead:
// that is how a script provokes an error.
namespace hcasim::scenarios {

using KeyOwner = std::variant<RegionIndex, FastRegionIndex, WindowIndex>;

// The key that an object was last given, and the first byte that the key covers.
struct KeyRef {
  KeyOwner owner;
  std::optional<std::uint8_t> tag;  // replaces that key's own
};

// The local memory of a post.
struct LocalBuffer {
  KeyRef key;  // a region or a fast region, on the QP's node
  std::uint64_t offset = 0;
  // Absent only for a fast region, where it means the rest of what was last registered.
  std::optional<std::uint32_t> length;
};

struct RemoteBuffer {
  KeyRef key;
  std::uint64_t offset = 0;
};

// A part of a region's memory.
struct RegionSlice {
  RegionIndex region{};
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

struct Send {
  std::optional<LocalBuffer> local;  // absent for an empty message
  bool inline_data = false;          // then `local` lies inside its region, if that is not fast
  bool solicited = false;
  std::optional<std::uint32_t> immediate;
  std::optional<KeyRef> invalidate;  // never together with `immediate`
};

struct RdmaWrite {
  std::optional<LocalBuffer> local;
  RemoteBuffer remote;
  bool inline_data = false;
  bool solicited = false;
  std::optional<std::uint32_t> immediate;
};

struct RdmaRead {
  std::optional<LocalBuffer> local;
  RemoteBuffer remote;
  bool invalidate_sink = false;  // only on a card that can
};

struct FetchAdd {
  LocalBuffer local;  // eight bytes
  RemoteBuffer remote;
  std::uint64_t add = 0;
};

struct CompareSwap {
  LocalBuffer local;  // eight bytes
  RemoteBuffer remote;
  std::uint64_t compare = 0;
  std::uint64_t swap = 0;
};

struct BindWindow {
  WindowIndex window{};
  RegionSlice memory;
  hca::Access access = hca::Access::none;
  bool zero_based = false;
  std::optional<std::uint8_t> tag;  // by default, the next
};

struct FastRegister {
  FastRegionIndex fast_region{};
  RegionSlice memory;  // lies inside the region, whose pages it maps
  hca::Access access = hca::Access::none;
  std::optional<std::uint8_t> tag;  // by default, the next
};

struct LocalInvalidate {
  KeyRef key;
};

// One work request for a send queue.
struct Request {
  using Operation = std::variant<Send, RdmaWrite, RdmaRead, FetchAdd, CompareSwap, BindWindow,
                                 FastRegister, LocalInvalidate>;
  Location location;
  Operation operation;
  bool signaled = true;
  bool fence = false;
};

// One call that posts to a send queue: a lone request, or those of a `chain`.
struct Post {
  QpIndex qp{};
  std::vector<Request> requests;
};

struct Receive {
  std::variant<QpIndex, SrqIndex> queue;  // a QP that has no SRQ, or an SRQ
  std::optional<LocalBuffer> local;
};

// `reg`: a region's memory is registered again, and its name means the new key.
struct Register {
  RegionIndex region{};
};

// `dereg` of a region or fast region, or `dealloc_mw` of a window.
struct Release {
  KeyOwner owner;
  bool must_be_busy = false;
};

enum class WorkQueue { send, receive };

// What `invalidated` asks of a receive completion.
struct ExpectedInvalidation {
  std::optional<KeyRef> key;  // absent for `none`
};

// `expect_send` or `expect_recv`. A field that is absent is not checked.
struct ExpectCompletion {
  QpIndex qp{};
  WorkQueue queue = WorkQueue::send;
  std::vector<hca::Status> statuses;  // any of these; never empty
  std::optional<hca::CompletionOpcode> opcode;
  std::optional<std::uint32_t> length;
  std::optional<std::uint32_t> immediate;
  std::optional<ExpectedInvalidation> invalidated;
};

struct ExpectEvent {
  NodeIndex node{};
  hca::EventType type{};
};

struct ExpectMemory {
  RegionSlice memory;  // lies inside the region
  std::uint8_t fill = 0;
};

struct Wait {
  Time duration{};
};

struct Step;

struct Repeat {
  std::uint64_t count = 0;
  std::vector<Step> steps;
};

// Gives the metrics NAME_mean_us, NAME_p50_us and NAME_p99_us. Steps may share a name.
struct Measure {
  std::string name;
  std::vector<Step> steps;
};

struct Step {
  using Action = std::variant<Post, Receive, Register, Release, ExpectCompletion, ExpectEvent,
                              ExpectMemory, Wait, Repeat, Measure>;
  Location location;
  Action action;
};

}  // namespace hcasim::scenarios
