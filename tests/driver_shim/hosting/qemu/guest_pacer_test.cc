#include "driver_shim/hosting/qemu/guest_pacer.h"

#include <catch2/catch.hpp>

#include "tests/driver_shim/hosting/qemu/fake_qemu.h"

namespace hcasim::hosting::qemu::test {
namespace {

using namespace std::chrono_literals;

// It starts again each time that it expires, as a retry timer does.
class Retries final : public sim::Stage {
 public:
  Retries(sim::Scheduler& scheduler, Time period)
      : Stage{scheduler, Clock::continuous(), Role::timer},
        period_{period},
        due_{scheduler.now() + period} {
    wake();
  }

  int expiries = 0;

 private:
  void tick(Time now) override {
    if (now < due_) return;
    ++expiries;
    due_ = now + period_;
  }
  Time next_wake() const override { return due_; }

  Time period_;
  Time due_;
};

// The wall clock is the test's own.
struct Paced {
  void idle_for(GuestPacer::WallClock::duration spell) {
    pacer.begin_idling(wall);
    pacer.end_idling(wall += spell);
  }

  sim::Simulation simulation;
  GuestPacer pacer{simulation.scheduler};
  GuestPacer::WallClock::time_point wall;
};

TEST_CASE_METHOD(Paced, "with no timer there is no need to wake") {
  CHECK_FALSE(pacer.begin_idling(wall).has_value());
  pacer.end_idling(wall + 1h);
  CHECK(simulation.now() == 1h);
}

TEST_CASE_METHOD(Paced, "a timer gives the guest ten times as long, however often it calls") {
  pacer.on_store();
  const Retries timer{simulation.scheduler, 5ms};
  CHECK(pacer.begin_idling(wall) == 50ms);
  for (int spell = 0; spell < 49; ++spell) idle_for(1ms);
  CHECK(timer.expiries == 0);
  idle_for(1ms);
  CHECK(timer.expiries == 1);
}

TEST_CASE_METHOD(Paced, "two seconds after the last store, time has its usual rate again") {
  pacer.on_store();
  const Retries timer{simulation.scheduler, 500ms};
  CHECK(pacer.begin_idling(wall) == 2300ms);
  idle_for(2100ms);
  CHECK(simulation.now() == 300ms);
  CHECK(pacer.begin_idling(wall) == 200ms);
  pacer.on_store();
  CHECK(pacer.begin_idling(wall) == 2s);
}

TEST_CASE_METHOD(Paced, "a simulator that was held up uses only one retry") {
  const Retries timer{simulation.scheduler, 5ms};
  idle_for(1h);
  CHECK(timer.expiries == 1);
}

TEST_CASE_METHOD(Paced, "an idle spell counts once") {
  idle_for(10ms);
  pacer.end_idling(wall + 1s);
  pacer.work();
  CHECK(simulation.now() == 10ms);
}

// A receive has no doorbell, so only a timer finds one that is posted late.
TEST_CASE_METHOD(FakeQemu, "timers run while the guest says nothing") {
  run_a_while();
  const Retries timer{simulation.scheduler, 100us};
  bridge.on_step([&] {
    if (timer.expiries >= 3) bridge.stop();
  });
  bridge.run();
  CHECK(timer.expiries >= 3);
}

}  // namespace
}  // namespace hcasim::hosting::qemu::test
