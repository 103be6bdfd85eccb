#include <chrono>

#include "sim/units.h"
#include "tests/scenarios/traces/samples.h"

namespace hcasim::scenarios::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a window of time may be open at either end") {
  CHECK(sim::parse_time_window("1.5us..2ms") == sim::TimeWindow{1500ns, 2ms});
  CHECK(sim::parse_time_window(" 0 .. 10 us ") == sim::TimeWindow{0us, 10us});
  CHECK(sim::parse_time_window("10us..") == sim::TimeWindow{10us, never});
  CHECK(sim::parse_time_window("..10us") == sim::TimeWindow{0us, 10us});
}

TEST_CASE("a window that makes no sense is refused") {
  const std::string text = GENERATE("", "10us", "1us...2us", "1us..2us..3us", "5..6", "-1us..2us",
                                    "2us..1us", "1us..1us", "..0", "soon..");
  CAPTURE(text);
  CHECK_THROWS_AS(sim::parse_time_window(text), sim::BadValue);
}

TEST_CASE("traces change no result, and repeat to the byte even on every cycle") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  CAPTURE(device);
  const Scenario scenario = workload_on(device, short_iser);
  const Traced first = trace(scenario);
  CHECK(first.result == passing(scenario));
  const Traced second = trace(scenario, {.every_cycle = true});
  CHECK((first.vcd == second.vcd));
  CHECK((first.timeline == second.timeline));
}

TEST_CASE("a trace that cannot be written is an error that names the file and the cause") {
  const auto file = GENERATE(&RunOptions::vcd, &RunOptions::timeline);
  RunOptions options;
  options.*file = "/dev/full";
  CHECK_THROWS_WITH(run_point(life_of_a_window(), options),
                    "cannot write /dev/full: No space left on device");
  options.*file = "/dev/null/trace";
  CHECK_THROWS_WITH(run_point(life_of_a_window(), options),
                    "cannot write /dev/null/trace: Not a directory");
}

TEST_CASE("a full disk stops a long run early") {
  const Scenario scenario = script_of(R"(
  - repeat:
      count: 1000
      steps:
        - rdma_write: {qp: c, region: near, remote: far}
        - expect_send: {qp: c}
        - wait: 1ms)");
  Time reached{};
  CHECK_THROWS_AS(run_point(scenario, {.timeline = "/dev/full",
                                       .on_progress = [&](Time now) { reached = now; }}),
                  std::system_error);
  CHECK(reached < 100ms);
}

TEST_CASE("traces reach the disk while the run goes on") {
  const Scenario scenario = script_of(R"(
  - repeat:
      count: 200
      steps:
        - rdma_write: {qp: c, region: near, remote: far}
        - expect_send: {qp: c}
  - wait: 5ms)");
  const ScratchFolder folder;
  const auto file = GENERATE(&RunOptions::vcd, &RunOptions::timeline);
  std::uintmax_t before_the_end = 0;
  RunOptions options{.on_progress = [&](Time) { before_the_end = file_size(folder / "trace"); }};
  options.*file = folder / "trace";
  passing(scenario, options);
  CHECK(before_the_end > 200'000);
  CHECK(file_size(folder / "trace") - before_the_end < 100'000);
}

}  // namespace
}  // namespace hcasim::scenarios::testing
