#include "driver_shim/hosting/qemu/guest_pacer.h"

#include <algorithm>
#include <utility>

namespace hcasim::hosting::qemu {
namespace {

// The guest's processor waits for no more than this, so that its watchdogs stay quiet.
constexpr Time work_slice = std::chrono::milliseconds{1};
// Timers that are closer together than this may share a wake-up.
constexpr Time timer_slack = std::chrono::microseconds{100};

constexpr int slowdown = 10;
// Then it ends, or a request that is bound to time out would outlast its program's own watchdog.
constexpr Time slow_stretch = std::chrono::milliseconds{200};

}  // namespace

void GuestPacer::work() { scheduler_.settle(scheduler_.now() + work_slice); }

void GuestPacer::on_store() { slow_until_ = scheduler_.now() + slow_stretch; }

Time GuestPacer::slow_time_left() const {
  return std::max(slow_until_ - scheduler_.now(), Time{0});
}

std::optional<GuestPacer::WallClock::duration> GuestPacer::begin_idling(WallClock::time_point now) {
  idle_since_ = now;
  const Time timer = scheduler_.next_timer();
  if (timer == never) return std::nullopt;
  const Time wait = timer - scheduler_.now();
  const Time slow = std::min(wait, slow_time_left());
  return std::chrono::ceil<WallClock::duration>(slow * slowdown + (wait - slow));
}

// If the simulator was held up, the guest may have been too. So lost time is not made up: a spell
// ends soon after its first timer.
void GuestPacer::end_idling(WallClock::time_point now) {
  if (!idle_since_) return;
  const Time spell = now - *std::exchange(idle_since_, std::nullopt);
  const Time slow = std::min(spell / slowdown, slow_time_left());
  const Time reached = scheduler_.now() + slow + (spell - slow * slowdown);
  scheduler_.run_until(std::min(reached - timer_slack, scheduler_.next_timer()) + timer_slack);
}

}  // namespace hcasim::hosting::qemu
