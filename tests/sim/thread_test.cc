#include "sim/thread.h"

#include <catch2/catch.hpp>

#include "sim/simulation.h"

namespace hcasim::sim {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a thread that waits for a signal resumes when it is notified") {
  Simulation simulation;
  Signal signal;
  bool ready = false;
  Time resumed{};
  const Thread waiter{simulation.scheduler, "waiter", [&] {
                        signal.wait_for("the flag", [&] { return ready; });
                        resumed = now();
                      }};
  const Thread setter{simulation.scheduler, "setter", [&] {
                        sleep_for(5us);
                        ready = true;
                        signal.notify();
                      }};
  CHECK(simulation.scheduler.settle());
  CHECK(waiter.finished());
  CHECK(resumed == 5us + Time{2});
}

TEST_CASE("a stage can end a run at its own instant") {
  Simulation simulation;
  const Thread pauser{simulation.scheduler, "pauser", [&] {
                        sleep_until(2us);
                        simulation.scheduler.pause();
                        sleep_until(3us);
                      }};
  simulation.scheduler.run_until(5us);
  CHECK(simulation.now() == 2us);
  CHECK(simulation.scheduler.next_event() == 3us);
  CHECK(simulation.scheduler.next_event([&](const Stage& stage) { return &stage != &pauser; }) ==
        never);
}

TEST_CASE("a wait ends at its deadline") {
  Simulation simulation;
  Signal signal;
  bool held = true;
  const Thread waiter{simulation.scheduler, "waiter", [&] {
                        held = signal.wait_for(
                            "nothing", [] { return false; }, 3us);
                      }};
  CHECK(simulation.scheduler.settle());
  CHECK_FALSE(held);
  CHECK(simulation.now() == 3us);
}

TEST_CASE("a blocked thread says what it waits for, and unwinds when it is destroyed") {
  Simulation simulation;
  Signal signal;
  const auto resource = std::make_shared<int>();
  {
    const Thread waiter{simulation.scheduler, "waiter", [&] {
                          const auto held = std::shared_ptr<int>{resource};
                          signal.wait_for("a completion", [] { return false; });
                        }};
    CHECK(simulation.scheduler.settle());
    CHECK(waiter.is_blocked());
    CHECK(waiter.waiting_for() == "a completion");
    CHECK(resource.use_count() == 2);
  }
  CHECK(resource.use_count() == 1);
  signal.notify();
  CHECK(simulation.scheduler.is_settled());
}

TEST_CASE("a thread destroyed before its first turn never runs") {
  Simulation simulation;
  bool ran = false;
  {
    const Thread thread{simulation.scheduler, "unborn", [&] { ran = true; }};
  }
  simulation.scheduler.run_until(1us);
  CHECK_FALSE(ran);
}

TEST_CASE("what a thread throws leaves the scheduler, and the thread stays finished") {
  Simulation simulation;
  const Thread thread{simulation.scheduler, "thrower", [] { throw std::out_of_range{"planted"}; }};
  CHECK_THROWS_AS(simulation.scheduler.settle(), std::out_of_range);
  CHECK(thread.finished());
  CHECK(simulation.scheduler.settle());
}

TEST_CASE("only a thread may sleep") { CHECK_THROWS_AS(sleep_for(1us), std::logic_error); }

}  // namespace
}  // namespace hcasim::sim
