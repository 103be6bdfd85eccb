#pragma once

#include <functional>
#include <map>
#include <utility>

#include "sim/scheduler.h"
#include "sim/stage.h"

namespace hcasim::hosting::ucma {

// Does things later, without keeping the system from counting as settled.
class Timers final : public sim::Stage {
 public:
  explicit Timers(sim::Scheduler& scheduler) : Stage{scheduler, Clock::continuous(), Role::timer} {}

  void after(Time delay, std::function<void()> action) {
    actions_.emplace(scheduler().now() + delay, std::move(action));
    wake();
  }

 private:
  void tick(Time now) override {
    while (next_wake() <= now) actions_.extract(actions_.begin()).mapped()();
  }
  Time next_wake() const override { return actions_.empty() ? never : actions_.begin()->first; }

  std::multimap<Time, std::function<void()>> actions_;
};

}  // namespace hcasim::hosting::ucma
