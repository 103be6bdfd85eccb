#include "driver_shim/hosting/preload/traps.h"

#include <pthread.h>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/instructions.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/store_order.h"
#include "driver_shim/hosting/preload/store_trap.h"
#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {
namespace {

constinit std::atomic<bool> traps_installed = false;
constinit struct sigaction program_segv_action {};
constinit struct sigaction program_trap_action {};

struct sigaction& program_action(int signal) {
  return signal == SIGSEGV ? program_segv_action : program_trap_action;
}

// A fault recurs when its instruction is run again, which leaves a true core dump.
void take_default_action(int signal, bool recurs) {
  const struct sigaction by_default {};
  HCASIM_NEXT(sigaction)(signal, &by_default, nullptr);
  if (!recurs) raise(signal);
}

// Does what the kernel would have done.
void pass_to_program(int signal, siginfo_t* info, ucontext_t& context) {
  const struct sigaction action = program_action(signal);
  const bool is_from_processor = info->si_code > 0;
  if (action.sa_handler == SIG_IGN && !is_from_processor) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    return take_default_action(signal, is_from_processor && signal == SIGSEGV);
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) program_action(signal) = {};
  Signals mask = signals_of(context.uc_sigmask) | signals_of(action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) mask |= signal_bit(signal);
  change_signal_mask(SIG_SETMASK, traps_clocks() ? mask & ~trap_signals : mask);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, &context);
  } else {
    action.sa_handler(signal);
  }
}

bool on_fault(const siginfo_t& info, ucontext_t& context) {
  cancel_spin_probe(context);
  if (info.si_code == SI_KERNEL && traps_clocks() && is_counter_read(context.uc_mcontext)) {
    finish_counter_read(context.uc_mcontext, read_cycle_counter());
    return true;
  }
  if (info.si_code <= 0) return false;
  return on_queue_fault(info.si_addr, context) || on_store_fault(info.si_addr, context);
}

bool on_trap(const siginfo_t& info, ucontext_t& context) {
  if (info.si_code == SI_TIMER) return on_spin_timer(info, context);
  return info.si_code == TRAP_TRACE &&
         (on_queue_step(context) || on_store_step(context) || on_spin_step(context));
}

void handle_signal(int signal, siginfo_t* info, void* frame) {
  auto& context = *static_cast<ucontext_t*>(frame);
  {
    const KeepErrno keep;
    if (signal == SIGSEGV ? on_fault(*info, context) : on_trap(*info, context)) return;
  }
  pass_to_program(signal, info, context);
}

// On the alternate stack, if there is one, so that the program still hears of a stack overflow.
void install_handlers() {
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGTRAP}) {
    HCASIM_NEXT(sigaction)(signal, &action, &program_action(signal));
  }
  traps_installed = true;
}

}  // namespace

void install_traps() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_handlers);
}

bool is_trapped(int signal) { return traps_installed && (signal == SIGSEGV || signal == SIGTRAP); }

void exchange_program_action(int signal, const struct sigaction* action, struct sigaction* old) {
  const struct sigaction previous = program_action(signal);
  if (action != nullptr) program_action(signal) = *action;
  if (old != nullptr) *old = previous;
}

}  // namespace hcasim::hosting::preload
