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

}  // namespace
}  // namespace hcasim::sim
