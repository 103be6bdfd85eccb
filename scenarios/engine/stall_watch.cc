#include "scenarios/engine/stall_watch.h"

#include <algorithm>
#include <utility>

#include "models/hca/engine.h"

namespace hcasim::scenarios {
namespace {

using namespace std::chrono_literals;

// How often to look at a system that does not settle.
constexpr Time look_interval = 1ms;

}  // namespace

StallWatch::StallWatch(sim::Scheduler& scheduler, const Software& software,
                       std::vector<hca::Engine*> cards)
    : scheduler_{scheduler},
      software_{software},
      cards_{std::move(cards)},
      retransmitted_{std::make_shared<bool>(false)} {
  for (hca::Engine* card : cards_) {
    card->probes().packet_sent.attach([seen = retransmitted_](const hca::PacketSent& packet) {
      if (packet.retransmission) *seen = true;
    });
  }
}

Progress StallWatch::advance(const std::function<Time()>& current_limit, Time last_link_failure) {
  // Leap over idle time, but no further: any event may set the cards retrying for ever.
  const Time busy_from = scheduler_.next_event();
  const bool settled =
      scheduler_.settle(std::min(busy_from, current_limit() - look_interval) + look_interval);
  if (software_.tasks_finished()) return Progress::going;
  const Time limit = current_limit();

  // Asking the cards takes a look at every QP, so they are spared while all is plainly well.
  const bool software_ran = note_software();
  const bool retransmitted = std::exchange(*retransmitted_, false);
  if (software_ran && !settled && !retransmitted) {
    return scheduler_.now() >= limit ? Progress::out_of_time : Progress::going;
  }

  const bool hopeless = is_hopeless(last_link_failure);
  const bool hopeless_throughout = std::exchange(was_hopeless_, hopeless && !settled) && hopeless;
  if (!settled) {
    // The work in hand may be a completion or a command on its way. But the futile retries of
    // several QPs can overlap, so that there is always some.
    if (hopeless_throughout && retransmitted) return Progress::stalled;
    return scheduler_.now() >= limit ? Progress::out_of_time : Progress::going;
  }

  const Time timer = scheduler_.next_timer();
  if (hopeless || timer == never) return Progress::stalled;
  if (timer > limit) return Progress::out_of_time;
  scheduler_.run_until(timer);
  return Progress::going;
}

bool StallWatch::note_software() {
  if (software_.last_ran() <= idle_since_) return false;
  idle_since_ = scheduler_.now();
  was_hopeless_ = false;
  return true;
}

bool StallWatch::is_hopeless(Time last_link_failure) const {
  if (software_.resumes_at() != never) return false;
  const Time since = std::max(idle_since_, last_link_failure);
  return std::ranges::none_of(cards_,
                              [&](const hca::Engine* card) { return card->has_prospects(since); });
}

}  // namespace hcasim::scenarios
