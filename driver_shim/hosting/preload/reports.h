#pragma once

// Tells the simulator, for its checker, of each call into a provider.

#include <infiniband/verbs.h>
#include <pthread.h>

#include <array>

#include "driver_shim/hosting/provider_call.h"

namespace hcasim::hosting::preload {

inline std::uint64_t key_of(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

// What the threads of a context have in turn. Contexts beyond the 64th share.
struct Seat {
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  std::array<ibv_wc, 1024> completions_before{};
};

struct WatchedContext {
  protocol::FileId file;
  unsigned card = 0;
  Seat* seat = nullptr;  // Null unless the context is on a simulated card.
  bool has_barriers = false;
};

struct WatchedQueue {
  protocol::QueueMemory memory{};
  bool is_known = false;  // To the checker.
  // The rest are a CQ's.
  std::uint64_t drained_at = 0;  // How many CQEs the card had written when it was last seen empty.
  std::uint32_t events = 0;
  std::uint64_t wc_flags = 0;
};

// Comes before the context's ops are wrapped. False if it is not on a simulated card.
bool watch_context(const ibv_context* context);
// These give null for what the checker does not hear of.
const WatchedContext* find_context(const ibv_context* context);
WatchedQueue* find_queue(const void* queue);
void watch_queue(const void* queue, const WatchedQueue& watched);

// While one lives, no other thread calls the context's provider. So reports come in the order of
// the calls, and find the queues as each call left them. It must not span a wait for simulated time
// on the data path, since that would hold up the other threads' clocks.
class Turn {
 public:
  explicit Turn(const ibv_context* context);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  // Null if it has had to go without.
  Seat* seat() const { return seat_; }

 private:
  Seat* seat_ = nullptr;
};

// Between ibv_start_poll and ibv_end_poll the thread has a lock of the provider's.
void note_open_poll(bool open);

// The thread is in the provider while this lives. Within another, it reports nothing.
class Report {
 public:
  Report(protocol::ProviderVerb verb, const ibv_context* context, const void* caller);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report();

  protocol::ProviderCall* operator->() { return &call_; }
  // Records the order of accesses to the queue's memory until send(), if that is asked for.
  void trace(const WatchedQueue& queue, bool with_loads = false);
  // Sets `memory` if the checker has been told of a new queue or ring.
  void send(protocol::QueueMemory* memory = nullptr);

 private:
  void end_trace();

  protocol::ProviderCall& call_;
  const WatchedContext* context_;
  bool is_tracing_ = false;
};

// Where the simulator finds the calling thread's call.
std::uint64_t own_call_address();

}  // namespace hcasim::hosting::preload
