#include "driver_shim/hosting/preload/timeline.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

// How far a thread may run ahead while the card has nothing to do. Another thread may yet give it
// work, but that takes longer than the first figure to show in memory.
constexpr Picoseconds least_lead = 100 * nanosecond;
constexpr Picoseconds most_lead = 2 * millisecond;

// A program may be trying several queues in turn, so it waits only once it has been round them
// twice, or seems not to be going round.
constexpr unsigned quick_rounds = 2;
constexpr unsigned most_quick_polls = 256;
constexpr Picoseconds empty_poll_cost = 2 * nanosecond;

constexpr Picoseconds first_patience = microsecond;
constexpr Picoseconds most_patience = millisecond;

struct ThreadTime {
  bool enlisted = false;
  Picoseconds now = 0;
  Picoseconds last_progress = 0;
  unsigned empty_polls = 0;
  const void* first_polled = nullptr;
  unsigned rounds = 0;
  Picoseconds patience = first_patience;
};

constinit std::atomic<bool> joined = false;
constinit thread_local ThreadTime own_time;

void join_process() {
  if (run_status().timed == 0) return;
  start_clocks(run_status().now);
  if (capture() == Capture::trap) {
    install_traps();
  } else {
    warn("without traps, as under a debugger, --timed leaves rdtsc real");
  }
  pthread_atfork(nullptr, nullptr, [] { own_time.enlisted = false; });
  joined = true;
}

void limit_lead(Picoseconds most) {
  enlist_thread();
  const Picoseconds now = thread_time();
  if (now >= run_status().next_event || now - run_status().now > most) sleep_until(now);
}

void yield_processor(unsigned empty_polls) {
  if (empty_polls % 256 == 0) {
    nap({.tv_nsec = 50'000});
  } else if (empty_polls % 8 == 0) {
    sched_yield();
  }
}

}  // namespace

void join_simulated_time() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, join_process);
  enlist_thread();
}

bool is_timed() { return joined.load(std::memory_order_relaxed); }

bool traps_clocks() { return is_timed() && capture() == Capture::trap; }

void enlist_thread() {
  if (own_time.enlisted || !traps_clocks()) return;
  own_time.enlisted = true;
  change_signal_mask(SIG_UNBLOCK, trap_signals);
  trap_cycle_counter(true);
  start_spin_timers();
}

// The simulator moves on while a thread is blocked in the kernel.
Picoseconds thread_time() {
  if (is_timed()) reach(run_status().now);
  return own_time.now;
}

void reach(Picoseconds time) { own_time.now = std::max(own_time.now, time); }

void spend(Picoseconds duration) {
  if (is_timed()) own_time.now = thread_time() + duration;
}

void catch_up() {
  if (is_timed()) limit_lead(least_lead);
}

Picoseconds read_time() {
  const InsideLibrary inside;
  spend(run_status().costs.clock_read);
  const Picoseconds idle = own_time.now - own_time.last_progress;
  limit_lead(std::clamp(idle / 8, least_lead, most_lead));
  return thread_time();
}

void sleep_until(Picoseconds time) {
  const InsideLibrary inside;
  call({.operation = protocol::Operation::sleep, .value = time});
  reach(time);
}

void wait_for_card(Picoseconds deadline) {
  const Picoseconds until = std::min(deadline, thread_time() + own_time.patience);
  call({.operation = protocol::Operation::wait, .value = until});
  if (own_time.now < until) return note_progress();
  own_time.patience = std::min(2 * own_time.patience, most_patience);
}

void pause_after_empty_poll(const void* source) {
  const KeepErrno keep;
  ++own_time.empty_polls;
  if (!is_timed()) return yield_processor(own_time.empty_polls);
  if (own_time.empty_polls == 1) own_time.first_polled = source;
  if (source == own_time.first_polled) ++own_time.rounds;
  if (own_time.rounds <= quick_rounds && own_time.empty_polls <= most_quick_polls)
    return spend(empty_poll_cost);
  wait_for_card();
}

void note_progress() {
  own_time.last_progress = own_time.now;
  own_time.empty_polls = 0;
  own_time.rounds = 0;
  own_time.patience = first_patience;
}

}  // namespace hcasim::hosting::preload
