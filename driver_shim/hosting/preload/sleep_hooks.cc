// Sleeps and absolute timeouts in timed mode.

#include <pthread.h>
#include <semaphore.h>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

bool is_valid(const timespec* time) {
  return time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < 1'000'000'000;
}

int sleep_for(Picoseconds duration) {
  enlist_thread();
  sleep_until(thread_time() + duration);
  return 0;
}

// The kernel compares a deadline with the real clock, so `wait` gets one that is as far off on
// that. It returns an errno.
template <typename Wait>
int wait_until(clockid_t clock, const timespec* deadline, Wait wait) {
  if (!is_simulated(clock) || !is_valid(deadline)) return wait(deadline);
  const Picoseconds remaining = time_until(clock, *deadline);
  const Picoseconds end = thread_time() + remaining;
  const timespec real_deadline = later_by(real_clock(clock), remaining);
  announce_blocking();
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
  return is_timed() ? sleep_for(duration_of({.tv_sec = seconds})) : HCASIM_NEXT(sleep)(seconds);
}
HCASIM_INTERPOSE(sleep, sleep_hook);

extern "C" int usleep_hook(useconds_t length) {
  return is_timed() ? sleep_for(length * microsecond) : HCASIM_NEXT(usleep)(length);
}
HCASIM_INTERPOSE(usleep, usleep_hook);

extern "C" int nanosleep_hook(const timespec* length, timespec* left) {
  if (!is_timed() || !is_valid(length)) return HCASIM_NEXT(nanosleep)(length, left);
  return sleep_for(duration_of(*length));
}
HCASIM_INTERPOSE(nanosleep, nanosleep_hook);

extern "C" int clock_nanosleep_hook(clockid_t clock, int flags, const timespec* time,
                                    timespec* left) {
  if (!is_simulated(clock) || !is_valid(time)) {
    return HCASIM_NEXT(clock_nanosleep)(clock, flags, time, left);
  }
  return sleep_for((flags & TIMER_ABSTIME) != 0 ? time_until(clock, *time) : duration_of(*time));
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
  return error == 0 ? 0 : fail_with(error);
}
HCASIM_INTERPOSE(sem_clockwait, sem_clockwait_hook);

extern "C" int sem_timedwait_hook(sem_t* semaphore, const timespec* deadline) {
  if (!is_timed()) return HCASIM_NEXT(sem_timedwait)(semaphore, deadline);
  return sem_clockwait_hook(semaphore, CLOCK_REALTIME, deadline);
}
HCASIM_INTERPOSE(sem_timedwait, sem_timedwait_hook);

}  // namespace hcasim::hosting::preload
