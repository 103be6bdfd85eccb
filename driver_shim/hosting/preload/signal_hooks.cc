// Keeps the program's own use of signals from displacing the traps.

#include <pthread.h>

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/timeline.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

// In timed mode any code may read the cycle counter, and would die if SIGSEGV were blocked.
sigset_t without_traps(sigset_t set) {
  set_signals(set, signals_of(set) & ~trap_signals);
  return set;
}

sighandler_t exchange_program_handler(int signal, sighandler_t handler, int flags) {
  struct sigaction action {};
  struct sigaction old {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  exchange_program_action(signal, &action, &old);
  return old.sa_handler;
}

}  // namespace

extern "C" int sigaction_hook(int signal, const struct sigaction* action, struct sigaction* old) {
  if (is_trapped(signal)) {
    exchange_program_action(signal, action, old);
    return 0;
  }
  if (action == nullptr || !traps_clocks()) return HCASIM_NEXT(sigaction)(signal, action, old);
  struct sigaction allowed = *action;
  allowed.sa_mask = without_traps(allowed.sa_mask);
  return HCASIM_NEXT(sigaction)(signal, &allowed, old);
}
HCASIM_INTERPOSE(sigaction, sigaction_hook);

extern "C" sighandler_t signal_hook(int number, sighandler_t handler) {
  if (is_trapped(number)) return exchange_program_handler(number, handler, SA_RESTART);
  return HCASIM_NEXT(signal)(number, handler);
}
HCASIM_INTERPOSE(signal, signal_hook);

// What `signal` means in strict ISO C.
extern "C" sighandler_t sysv_signal_hook(int number, sighandler_t handler) {
  constexpr auto flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
  if (is_trapped(number)) return exchange_program_handler(number, handler, flags);
  return HCASIM_NEXT(sysv_signal)(number, handler);
}
HCASIM_INTERPOSE(sysv_signal, sysv_signal_hook);
HCASIM_INTERPOSE(__sysv_signal, sysv_signal_hook);

extern "C" int pthread_sigmask_hook(int how, const sigset_t* set, sigset_t* old) {
  if (set == nullptr || !traps_clocks()) return HCASIM_NEXT(pthread_sigmask)(how, set, old);
  const sigset_t allowed = without_traps(*set);
  return HCASIM_NEXT(pthread_sigmask)(how, &allowed, old);
}
HCASIM_INTERPOSE(pthread_sigmask, pthread_sigmask_hook);

extern "C" int sigprocmask_hook(int how, const sigset_t* set, sigset_t* old) {
  if (set == nullptr || !traps_clocks()) return HCASIM_NEXT(sigprocmask)(how, set, old);
  const sigset_t allowed = without_traps(*set);
  return HCASIM_NEXT(sigprocmask)(how, &allowed, old);
}
HCASIM_INTERPOSE(sigprocmask, sigprocmask_hook);

}  // namespace hcasim::hosting::preload
