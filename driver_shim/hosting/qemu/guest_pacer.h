#pragma once

#include <chrono>
#include <optional>

#include "sim/scheduler.h"

namespace hcasim::hosting::qemu {

// Decides how far the simulation advances beside a guest, which keeps its own clock.
//
// The cards' work goes as fast as it can be simulated. While only timers remain, simulated time
// follows the wall clock, but slower, as the guest's emulated processor is.
class GuestPacer {
 public:
  using WallClock = std::chrono::steady_clock;

  static constexpr int slowdown = 10;

  explicit GuestPacer(sim::Scheduler& scheduler) : scheduler_{scheduler} {}

  // Simulates until only timers remain, or for a short while.
  void work();

  // Begins an idle spell, and says how long it may last. Nothing means for ever.
  std::optional<WallClock::duration> begin_idling(WallClock::time_point now);
  // Lets that spell's time pass, if one has begun. Call it before giving the cards anything to do.
  void end_idling(WallClock::time_point now);

 private:
  sim::Scheduler& scheduler_;
  std::optional<WallClock::time_point> idle_since_;
};

}  // namespace hcasim::hosting::qemu
