// Sleeps and absolute timeouts in timed mode.

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

bool is_valid(const timespec* time) {
  return time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < 1'000'000'000;
}

bool has_signal_to_handle(Signals blocked) {
  sigset_t pending;
  sigpending(&pending);
  const Signals deliverable = signals_of(pending) & ~blocked & ~trap_signals;
  for (int signal = 1; deliverable != 0 && signal <= SIGRTMAX; ++signal) {
    struct sigaction action {};
    if ((deliverable & signal_bit(signal)) == 0) continue;
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return true;
  }
  return false;
}

// Signals wait while the simulator is asked, so a long sleep is taken in slices. Returns the time
// that was left when a handler ran, or zero.
Picoseconds sleep_for(Picoseconds duration) {
  constexpr Picoseconds slice = 10 * millisecond;
  enlist_thread();
  const Picoseconds end = thread_time() + duration;
  do {
    pthread_testcancel();
    const ScopedSignalMask blocked{SIG_BLOCK, all_signals};
    sleep_until(std::min(end, thread_time() + slice));
    if (has_signal_to_handle(blocked.previous())) break;
  } while (thread_time() < end);
  return end - std::min(end, thread_time());
}

// Returns an errno.
int sleep_or_tell_rest(Picoseconds duration, timespec* left) {
  const Picoseconds rest = sleep_for(duration);
  if (rest == 0) return 0;
  if (left != nullptr) *left = later_by({}, rest);
  return EINTR;
}

int as_result(int error) { return error == 0 ? 0 : fail_with(error); }

// The kernel compares a deadline with the real clock, so `wait` gets one that is as far off on
// that. It returns an errno.
template <typename Wait>
int wait_until(clockid_t clock, const timespec* deadline, Wait wait) {
  if (!is_simulated(clock) || !is_valid(deadline)) return wait(deadline);
  const Picoseconds remaining = time_until(clock, *deadline);
  const Picoseconds end = thread_time() + remaining;
  const timespec real_deadline = later_by(real_clock(clock), remaining);
  stop_quick_spin_timer();
  const int error = wait(&real_deadline);
  if (error == ETIMEDOUT) reach(end);
  return error;
}

// A condition variable does not tell its clock, but the two it may have are decades apart.
clockid_t clock_of(const timespec* deadline) {
  if (!is_timed() || deadline == nullptr) return CLOCK_REALTIME;
  return deadline->tv_sec < real_clock(CLOCK_REALTIME).tv_sec / 2 ? CLOCK_MONOTONIC
                                                                  : CLOCK_REALTIME;
}

}  // namespace

extern "C" unsigned sleep_hook(unsigned seconds) {
  if (!is_timed()) return HCASIM_NEXT(sleep)(seconds);
  return static_cast<unsigned>(sleep_for(duration_of({.tv_sec = seconds})) / second);
}
HCASIM_INTERPOSE(sleep, sleep_hook);

extern "C" int usleep_hook(useconds_t length) {
  if (!is_timed()) return HCASIM_NEXT(usleep)(length);
  return as_result(sleep_or_tell_rest(length * microsecond, nullptr));
}
HCASIM_INTERPOSE(usleep, usleep_hook);

extern "C" int nanosleep_hook(const timespec* length, timespec* left) {
  if (!is_timed() || !is_valid(length)) return HCASIM_NEXT(nanosleep)(length, left);
  return as_result(sleep_or_tell_rest(duration_of(*length), left));
}
HCASIM_INTERPOSE(nanosleep, nanosleep_hook);

extern "C" int clock_nanosleep_hook(clockid_t clock, int flags, const timespec* time,
                                    timespec* left) {
  if (!is_simulated(clock) || !is_valid(time)) {
    return HCASIM_NEXT(clock_nanosleep)(clock, flags, time, left);
  }
  if ((flags & TIMER_ABSTIME) != 0) return sleep_or_tell_rest(time_until(clock, *time), nullptr);
  return sleep_or_tell_rest(duration_of(*time), left);
}
HCASIM_INTERPOSE(clock_nanosleep, clock_nanosleep_hook);

extern "C" int cond_timedwait_hook(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                   const timespec* deadline) {
  return wait_until(clock_of(deadline), deadline, [&](const timespec* real) {
    return HCASIM_NEXT(pthread_cond_timedwait)(condition, mutex, real);
  });
}
HCASIM_INTERPOSE(pthread_cond_timedwait, cond_timedwait_hook);

extern "C" int cond_clockwait_hook(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                   clockid_t clock, const timespec* deadline) {
  return wait_until(clock, deadline, [&](const timespec* real) {
    return HCASIM_NEXT(pthread_cond_clockwait)(condition, mutex, clock, real);
  });
}
HCASIM_INTERPOSE(pthread_cond_clockwait, cond_clockwait_hook);

extern "C" int sem_clockwait_hook(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  const int error = wait_until(clock, deadline, [&](const timespec* real) {
    return HCASIM_NEXT(sem_clockwait)(semaphore, clock, real) == 0 ? 0 : errno;
  });
  return as_result(error);
}
HCASIM_INTERPOSE(sem_clockwait, sem_clockwait_hook);

extern "C" int sem_timedwait_hook(sem_t* semaphore, const timespec* deadline) {
  if (!is_timed()) return HCASIM_NEXT(sem_timedwait)(semaphore, deadline);
  return sem_clockwait_hook(semaphore, CLOCK_REALTIME, deadline);
}
HCASIM_INTERPOSE(sem_timedwait, sem_timedwait_hook);

}  // namespace hcasim::hosting::preload
