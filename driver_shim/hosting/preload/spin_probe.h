#pragma once

// Finds a thread that spins on memory. In timed mode it would wait for ever, since the simulator
// stands still while it runs. A timer interrupts it and it is stepped: if its registers come round
// to the same values, only a write from elsewhere can end the loop, so it waits for the card.
// When the timer fires makes no difference to simulated time.

#include <ucontext.h>

#include <csignal>

namespace hcasim::hosting::preload {

// These act on the calling thread.
void start_spin_timers();
void pause_spin_timers(bool paused);

// Comes before a system call that may block, which the timer would interrupt.
void stop_quick_spin_timer();

// Each is false for a signal that has another cause.
bool on_spin_timer(const siginfo_t& info, ucontext_t& context);
bool on_spin_step(ucontext_t& context);

void cancel_spin_probe(ucontext_t& context);

// While one of these lives, the thread is not probed.
class InsideLibrary {
 public:
  InsideLibrary();
  InsideLibrary(const InsideLibrary&) = delete;
  InsideLibrary& operator=(const InsideLibrary&) = delete;
  ~InsideLibrary();
};

// A spin mostly follows a verb, so this one also has the thread probed soon afterwards.
class InsideVerb : InsideLibrary {
 public:
  InsideVerb() = default;
  ~InsideVerb();
};

}  // namespace hcasim::hosting::preload
