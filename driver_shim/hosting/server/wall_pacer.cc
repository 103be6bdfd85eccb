#include "driver_shim/hosting/server/wall_pacer.h"

namespace hcasim::hosting {
namespace {

// How much is simulated between looks at the sockets.
constexpr Time work_slice = std::chrono::milliseconds{1};
// Timers that are closer together than this share a wake-up.
constexpr std::chrono::microseconds shortest_nap{100};

}  // namespace

void WallPacer::step() {
  if (scheduler_.is_settled()) {
    idle();
  } else {
    work();
  }
}

void WallPacer::work() {
  // Retries on many queue pairs can overlap for ever, so a timer also ends the wait for a reply.
  const Time end = std::max(scheduler_.now(), latest_start_) + work_slice;
  const bool timer_falls_due = scheduler_.next_timer() <= end;
  const bool settled = scheduler_.settle(end);
  settled_ = WallAnchor{scheduler_.now()};
  if (settled || timer_falls_due) clients_.answer();
  if (!settled || timer_falls_due) io_.poll();
}

void WallPacer::idle() {
  const Time timer = scheduler_.next_timer();
  if (timer == never) {
    io_.run_one();
    return;
  }
  io_.run_one_for(std::max<std::chrono::nanoseconds>(settled_.left_until(timer), shortest_nap));
  if (!scheduler_.is_settled() || settled_.reached() < timer) return;
  scheduler_.run_until(idle_time_reached());
  work();
}

// Idle time passes before the request, though only as far as a timer that it might stop.
Time WallPacer::start_of(Time /*stamp*/) {
  latest_start_ = std::min(settled_.reached(), scheduler_.next_timer());
  return latest_start_;
}

// If the simulator was held up, its programs may have been too. So lost time is not made up.
Time WallPacer::idle_time_reached() const {
  return std::min(settled_.reached() - work_slice, scheduler_.next_timer()) + work_slice;
}

}  // namespace hcasim::hosting
