#pragma once

#include <chrono>
#include <optional>

#include "sim/scheduler.h"

namespace hcasim::hosting::qemu {

// Decides how far the simulation advances beside a guest, which keeps its own clock.
//
// The cards' work goes as fast as it can be simulated. While only timers remain, simulated time
// follows the wall clock. For a while after each of the guest's stores it goes slower, as the
// guest's emulated processor does, so that a retry timer gives a slow peer its chance.
class GuestPacer {
 public:
  using WallClock = std::chrono::steady_clock;

  explicit GuestPacer(sim::Scheduler& scheduler) : scheduler_{scheduler} {}

  // Simulates until only timers remain, or for a short while.
  void work();
  void on_store();

  // Begins an idle spell, and says how long it may last. Nothing means for ever.
  std::optional<WallClock::duration> begin_idling(WallClock::time_point now);
  // Lets that spell's time pass, if one has begun. Call it before giving the cards anything to do.
  void end_idling(WallClock::time_point now);

 private:
  Time slow_time_left() const;

  sim::Scheduler& scheduler_;
  std::optional<WallClock::time_point> idle_since_;
  Time slow_until_{};
};

}  // namespace hcasim::hosting::qemu
