#include "driver_shim/hosting/qemu/guest_pacer.h"

#include <algorithm>

namespace hcasim::hosting::qemu {
namespace {

// The guest's processor waits for no more than this, so that its watchdogs stay quiet.
constexpr Time work_slice = std::chrono::milliseconds{1};
// Timers that are closer together than this may share a wake-up.
constexpr Time timer_slack = std::chrono::microseconds{100};

}  // namespace

void GuestPacer::work() { scheduler_.settle(scheduler_.now() + work_slice); }

std::optional<GuestPacer::WallClock::duration> GuestPacer::begin_idling(WallClock::time_point now) {
  idle_since_ = now;
  const Time timer = scheduler_.next_timer();
  if (timer == never) return std::nullopt;
  return std::chrono::ceil<WallClock::duration>(timer - scheduler_.now()) * slowdown;
}

// If the simulator was held up, the guest may have been too. So lost time is not made up: a spell
// ends soon after its first timer.
void GuestPacer::end_idling(WallClock::time_point now) {
  if (!idle_since_) return;
  const Time reached = scheduler_.now() + (now - *idle_since_) / slowdown;
  idle_since_.reset();
  scheduler_.run_until(std::min(reached - timer_slack, scheduler_.next_timer()) + timer_slack);
}

}  // namespace hcasim::hosting::qemu
