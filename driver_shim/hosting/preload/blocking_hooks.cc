// Calls that wait for a descriptor. In timed mode the simulator must go on meanwhile.

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/spin_probe.h"

namespace hcasim::hosting::preload {
namespace {

Picoseconds timeout_of(int milliseconds) {
  if (milliseconds < 0) return protocol::never;
  return duration_of({.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000L});
}

// A timeout ends only when it has passed on both clocks: what is awaited may come from the card or
// from outside the simulation. `attempt(true)` makes the call as it was given, `attempt(false)`
// without waiting.
template <typename Attempt>
int await_descriptors(Picoseconds timeout, Attempt attempt) {
  if (!is_timed()) return attempt(true);
  enlist_thread();
  if (timeout == 0) {
    catch_up();
    const int ready = attempt(false);
    if (ready == 0) pause_after_empty_poll();
    return ready;
  }
  const Picoseconds began = thread_time();
  stop_quick_spin_timer();
  int ready = attempt(true);
  while (ready == 0 && thread_time() - began < timeout) {
    wait_for_card(began + timeout);
    ready = attempt(false);
  }
  return ready;
}

}  // namespace

extern "C" int poll_hook(pollfd* files, nfds_t count, int timeout) {
  return await_descriptors(timeout_of(timeout), [&](bool waits) {
    return HCASIM_NEXT(poll)(files, count, waits ? timeout : 0);
  });
}
HCASIM_INTERPOSE(poll, poll_hook);
HCASIM_INTERPOSE(__poll_chk, poll_hook);

extern "C" int ppoll_hook(pollfd* files, nfds_t count, const timespec* timeout,
                          const sigset_t* mask) {
  return await_descriptors(timeout != nullptr ? duration_of(*timeout) : protocol::never,
                           [&](bool waits) {
                             const timespec none{};
                             return HCASIM_NEXT(ppoll)(files, count, waits ? timeout : &none, mask);
                           });
}
HCASIM_INTERPOSE(ppoll, ppoll_hook);
HCASIM_INTERPOSE(__ppoll_chk, ppoll_hook);

extern "C" int epoll_wait_hook(int epoll, epoll_event* events, int most, int timeout) {
  return await_descriptors(timeout_of(timeout), [&](bool waits) {
    return HCASIM_NEXT(epoll_wait)(epoll, events, most, waits ? timeout : 0);
  });
}
HCASIM_INTERPOSE(epoll_wait, epoll_wait_hook);

extern "C" int epoll_pwait_hook(int epoll, epoll_event* events, int most, int timeout,
                                const sigset_t* mask) {
  return await_descriptors(timeout_of(timeout), [&](bool waits) {
    return HCASIM_NEXT(epoll_pwait)(epoll, events, most, waits ? timeout : 0, mask);
  });
}
HCASIM_INTERPOSE(epoll_pwait, epoll_pwait_hook);

// Each attempt needs the sets as they were given.
extern "C" int select_hook(int count, fd_set* in, fd_set* out, fd_set* faulty, timeval* timeout) {
  if (!is_timed() || timeout == nullptr || count > FD_SETSIZE) {
    stop_quick_spin_timer();
    return HCASIM_NEXT(select)(count, in, out, faulty, timeout);
  }
  const std::array sets{in, out, faulty};
  std::array<fd_set, 3> given{};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (sets[i] != nullptr) given[i] = *sets[i];
  }
  const timespec length{.tv_sec = timeout->tv_sec, .tv_nsec = timeout->tv_usec * 1000};
  return await_descriptors(duration_of(length), [&](bool waits) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (sets[i] != nullptr) *sets[i] = given[i];
    }
    timeval none{};
    return HCASIM_NEXT(select)(count, in, out, faulty, waits ? timeout : &none);
  });
}
HCASIM_INTERPOSE(select, select_hook);

// A loop around a read that does not block is one more way to poll.
extern "C" ssize_t read_hook(int descriptor, void* data, size_t size) {
  stop_quick_spin_timer();
  const ssize_t result = HCASIM_NEXT(read)(descriptor, data, size);
  if (result < 0 && errno == EAGAIN && is_timed()) pause_after_empty_poll();
  return result;
}
HCASIM_INTERPOSE(read, read_hook);

extern "C" ssize_t recv_hook(int socket, void* data, size_t size, int flags) {
  stop_quick_spin_timer();
  const ssize_t result = HCASIM_NEXT(recv)(socket, data, size, flags);
  if (result < 0 && errno == EAGAIN && is_timed()) pause_after_empty_poll();
  return result;
}
HCASIM_INTERPOSE(recv, recv_hook);

}  // namespace hcasim::hosting::preload
