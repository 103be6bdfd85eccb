#include "driver_shim/hosting/preload/reports.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/sysmacros.h>

#include <cstdio>
#include <cstring>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/store_order.h"

namespace hcasim::hosting::preload {
namespace {

constexpr unsigned first_uverbs_minor = 192;

constinit std::array<Seat, 64> seats;
constinit std::atomic<std::size_t> seats_given = 0;
constinit std::atomic<bool> is_checked = false;
constinit Registry<WatchedContext> watched_contexts;
constinit Registry<WatchedQueue> watched_queues;
constinit Registry<protocol::CallerName> caller_names;

constinit thread_local protocol::ProviderCall own_call;
constinit thread_local protocol::ProviderCall inner_call;
constinit thread_local std::uint32_t own_thread_id = 0;
constinit thread_local bool has_turn = false;
constinit thread_local int open_polls = 0;

void start_afresh_in_child() {
  for (Seat& seat : seats) seat.lock = PTHREAD_MUTEX_INITIALIZER;
  own_thread_id = 0;
}

// The thread that has the turn may be spinning on the lock of this thread's open poll.
bool take_seat(Seat& seat) {
  constexpr int most_tries = 1000;
  if (open_polls == 0) return pthread_mutex_lock(&seat.lock) == 0;
  const KeepErrno keep;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (pthread_mutex_trylock(&seat.lock) == 0) return true;
    sched_yield();
  }
  return false;
}

// The offset is one that addr2line takes, within the calling instruction.
protocol::CallerName name_caller(const void* address) {
  const KeepErrno keep;
  protocol::CallerName name{};
  Dl_info info{};
  void* object = nullptr;
  if (dladdr1(address, &info, &object, RTLD_DL_LINKMAP) == 0) {
    std::snprintf(name.data(), name.size(), "%p", address);
    return name;
  }
  const char* slash = std::strrchr(info.dli_fname, '/');
  const char* file = slash != nullptr ? slash + 1 : info.dli_fname;
  const std::uint64_t offset = key_of(address) - static_cast<link_map*>(object)->l_addr - 1;
  if (info.dli_sname == nullptr) {
    std::snprintf(name.data(), name.size(), "%.60s+%#lx", file, offset);
  } else {
    std::snprintf(name.data(), name.size(), "%.36s (%.36s+%#lx)", info.dli_sname, file, offset);
  }
  return name;
}

const protocol::CallerName& caller_name(const void* address) {
  if (const protocol::CallerName* known = caller_names.find(key_of(address))) return *known;
  caller_names.set(key_of(address), name_caller(address));
  return *caller_names.find(key_of(address));
}

}  // namespace

bool watch_context(const ibv_context* context) {
  const File* file = find_file(context->cmd_fd);
  if (file == nullptr) {
    if (find_context(context) != nullptr) watched_contexts.set(key_of(context), {});
    return false;
  }
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, start_afresh_in_child); });
  // There is only one trace.
  const std::size_t seat = watches_order() ? 0 : seats_given++ % seats.size();
  watched_contexts.set(
      key_of(context),
      {.file = file->id,
       .card = minor(file->device_number) - first_uverbs_minor,
       .seat = &seats[seat],
       .has_barriers = has_barrier_hooks(reinterpret_cast<const void*>(context->ops.post_send))});
  return true;
}

const WatchedContext* find_context(const ibv_context* context) {
  const WatchedContext* watched = watched_contexts.find(key_of(context));
  return watched != nullptr && watched->seat != nullptr ? watched : nullptr;
}

WatchedQueue* find_queue(const void* queue) {
  WatchedQueue* watched = watched_queues.find(key_of(queue));
  return watched != nullptr && watched->is_known ? watched : nullptr;
}

void watch_queue(const void* queue, const WatchedQueue& watched) {
  watched_queues.set(key_of(queue), watched);
  if (watched.is_known) is_checked = true;
}

Turn::Turn(const ibv_context* context) {
  const WatchedContext* watched = find_context(context);
  if (!is_checked || watched == nullptr || has_turn || !take_seat(*watched->seat)) return;
  seat_ = watched->seat;
  has_turn = true;
}

Turn::~Turn() {
  if (seat_ == nullptr) return;
  has_turn = false;
  pthread_mutex_unlock(&seat_->lock);
}

void note_open_poll(bool open) { open_polls += open ? 1 : -1; }

Report::Report(protocol::ProviderVerb verb, const ibv_context* context, const void* caller)
    : call_{own_call.verb == protocol::ProviderVerb::none ? own_call : inner_call},
      context_{&call_ == &own_call ? find_context(context) : nullptr} {
  if (context_ == nullptr) return;
  if (own_thread_id == 0) own_thread_id = static_cast<std::uint32_t>(gettid());
  call_ = {
      .verb = verb, .thread = own_thread_id, .file = context_->file, .caller = caller_name(caller)};
}

Report::~Report() {
  end_trace();
  call_.verb = protocol::ProviderVerb::none;
}

void Report::trace(const WatchedQueue& queue, bool with_loads) {
  if (context_ == nullptr || !has_turn || !watches_order()) return;
  is_tracing_ = true;
  call_.trace.has_barriers = context_->has_barriers;
  call_.trace.has_loads = with_loads;
  begin_trace(queue.memory, with_loads);
}

void Report::end_trace() {
  if (!is_tracing_) return;
  is_tracing_ = false;
  const std::span<const protocol::Step> steps = finish_trace();
  call_.trace.steps = key_of(steps.data());
  call_.trace.count = static_cast<std::uint32_t>(steps.size());
  if (steps.empty()) call_.trace = {};
}

void Report::send(protocol::QueueMemory* memory) {
  if (context_ == nullptr) return;
  end_trace();
  call({.operation = protocol::Operation::report, .offset = key_of(memory)},
       std::as_bytes(take_unreported_stores()));
}

std::uint64_t own_call_address() { return key_of(&own_call); }

}  // namespace hcasim::hosting::preload
