#pragma once

// The library's handler of SIGSEGV and SIGTRAP. It stays first in line, and passes on to the
// program whatever the library did not cause.

#include <csignal>
#include <cstring>

#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {

inline constexpr Signals trap_signals = signal_bit(SIGSEGV) | signal_bit(SIGTRAP);

void install_traps();

bool is_trapped(int signal);

// Like sigaction, for a signal that is trapped.
void exchange_program_action(int signal, const struct sigaction* action, struct sigaction* old);

// A signal frame has room for no more of a sigset_t than the kernel uses.
inline Signals signals_of(const sigset_t& set) {
  Signals signals = 0;
  std::memcpy(&signals, &set, sizeof signals);
  return signals;
}

inline void set_signals(sigset_t& set, Signals signals) {
  std::memcpy(&set, &signals, sizeof signals);
}

}  // namespace hcasim::hosting::preload
