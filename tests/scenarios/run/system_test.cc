#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

const RunOptions every_cycle{.every_cycle = true};

constexpr std::string_view unanswered_send = R"(
- send: {qp: c}
- expect_send: {qp: c})";

constexpr std::string_view exchange = R"(
- recv: {qp: s}
- send: {qp: c}
- expect_send: {qp: c})";

// Both modes must tell the same story, to the last digit.
PointResult run_both_ways(const Scenario& scenario) {
  PointResult result = run_point(scenario);
  const PointResult slow = run_point(scenario, every_cycle);
  CHECK(slow.failures == result.failures);
  CHECK(slow == result);
  return result;
}

std::string stall_of(const Scenario& scenario) {
  std::string failure = failure_of(scenario);
  CHECK_THAT(failure, Contains("the run has stalled"));
  return failure;
}

TEST_CASE("a wait with nothing pending stalls") {
  CHECK_THAT(
      stall_of(script_of("\n- recv: {qp: s}\n- expect_recv: {qp: s}")),
      StartsWith("test.yaml:3:3: ") && Contains("the script waits for a receive completion on s"));
  CHECK_THAT(stall_of(script_of("\n- expect_event: {node: server, type: qp_fatal}")),
             Contains("the script waits for the event qp_fatal on server"));
}

TEST_CASE("endless retries against a receiver that is not ready stall") {
  CHECK_THAT(stall_of(script_of(unanswered_send, {"queue_pairs.s.min_rnr_timer=1"})),
             Contains("a send completion on c") && Contains("the card of client: "));
}

TEST_CASE("endless retries stall even if they never leave the system at rest") {
  const std::string loss = GENERATE("0", "0.02");
  CAPTURE(loss);
  std::string steps;
  Settings settings{"faults=[loss: {rate: " + loss + "}]"};
  for (int pair = 0; pair < 24; ++pair) {
    const std::string c = "c" + std::to_string(pair);
    const std::string s = "s" + std::to_string(pair);
    settings.push_back("queue_pairs." + c + "={node: client, peer: " + s + "}");
    settings.push_back("queue_pairs." + s + "={node: server, min_rnr_timer: 1, peer: " + c + "}");
    steps += "\n- send: {qp: " + c + ", region: near}";
  }
  CHECK_THAT(failure_of(script_of(steps + "\n- expect_send: {qp: c0}", settings)),
             Contains("the run has stalled"));
}

TEST_CASE("a QP in the error state does not keep a run alive") {
  CHECK_THAT(stall_of(script_of(R"(
- rdma_write: {qp: c, region: near, remote: far, remote_offset: 1}
- expect_recv: {qp: s})")),
             Contains("the card of server: ") && Contains("server refused key"));
}

TEST_CASE("a lost packet stalls a QP that has no timeout") {
  CHECK_THAT(stall_of(script_of(exchange, {"queue_pairs.c.timeout=0", "faults=[drop: {nth: 1}]"})),
             Contains("the card of client: "));
}

TEST_CASE("a receive that is posted late ends the retries") {
  const PointResult result = run_both_ways(script_of(R"(
- send: {qp: c}
- wait: 100us
- recv: {qp: s}
- expect_send: {qp: c})",
                                                     {"queue_pairs.s.min_rnr_timer=5"}));
  CHECK(result.passed());
  CHECK(metric(result, "retransmits") == 2);  // after 60 and 120 us
}

TEST_CASE("counted retries run out, under the receiver's timer and the sender's count") {
  const PointResult result =
      passing(script_of("\n- send: {qp: c}\n- expect_send: {qp: c, status: rnr_retry_exc_err}",
                        {"queue_pairs.c.rnr_retry=3", "queue_pairs.s.min_rnr_timer=0"}));
  CHECK(metric(result, "retransmits") == 3);
  CHECK(metric(result, "simulated_us") == Approx(3 * 655'360).margin(50));
}

TEST_CASE("timeouts of hours play out") {
  const PointResult result =
      passing(script_of("\n- send: {qp: c}\n- expect_send: {qp: c, status: retry_exc_err}",
                        {"queue_pairs.c.timeout=31", "faults=[loss: {rate: 1}]"}));
  CHECK(metric(result, "retransmits") == 7);
  CHECK(metric(result, "simulated_us") == Approx(8 * 4.096 * 0x1p31).epsilon(0).margin(50));
}

TEST_CASE("timeouts play out beside a QP in the error state, which flushes a late receive") {
  const PointResult result = passing(script_of(R"(
- send: {qp: s, region: far, length: 17KiB}
- expect_send: {qp: s, status: loc_prot_err}
- send: {qp: c}
- expect_send: {qp: c, status: retry_exc_err}
- recv: {qp: s}
- expect_recv: {qp: s, status: wr_flush_err})"));
  CHECK(metric(result, "retransmits") == 7);
}

TEST_CASE("endless retries are left to meet a link failure that is still to come") {
  passing(script_of("\n- send: {qp: c}\n- expect_send: {qp: c, status: retry_exc_err}",
                    {"faults=[link_down: {at: 20ms}]"}));
}

TEST_CASE("every-cycle mode refuses at once to sit out a long wait or timeout") {
  const auto past_the_limit =
      Contains("would pass 100ms of simulated time, the limit with --every");
  CHECK_THAT(failure_of(script_of("\n- wait: 1s"), every_cycle), past_the_limit);
  CHECK_THAT(
      failure_of(script_of(exchange, {"queue_pairs.c.timeout=20", "faults=[drop: {nth: 1}]"}),
                 every_cycle),
      past_the_limit);
}

TEST_CASE("set-up does not count towards the limit of every-cycle mode") {
  // A slow clock, so that 256 ms of pinning are few edges.
  const Settings slow_pinning{"nodes.client.clock=1", "nodes.server.clock=1",
                              "nodes.server.cpu_pin_page=1ms", "regions.far.size=1MiB"};
  passing(script_of("\n- wait: 1us", slow_pinning), every_cycle);
}

TEST_CASE("no run reaches the end of time") {
  CHECK_THAT(failure_of(script_of(R"(
- repeat:
    count: 100000
    steps:
    - rdma_write: {qp: c, region: near, length: 1, remote: far}
    - expect_send: {qp: c})",
                                  {"queue_pairs.c.timeout=31", "faults=[loss: {rate: 0.05}]"})),
             Contains("the limit of 30 days"));
}

TEST_CASE("faults and metrics start after set-up, and cover what is left in flight") {
  const PointResult result =
      passing(script_of("\n- local_inv: {qp: s, key: fast}\n- recv: {qp: s}"
                        "\n- send: {qp: c}"));
  CHECK(metric(result, "local_invalidates") == 1);
  CHECK(metric(result, "packets") == 2);
  CHECK(metric(passing(script_of("\n- wait: 1us", {"faults=[loss: {rate: 1}]"})), "packets") == 0);
}

TEST_CASE("every bound that a metric misses is a failure") {
  const PointResult result = run_point(script_of(std::string{exchange} + R"(
expect:
  packets: {min: 3}
  retransmits: {min: 0, max: 0}
  simulated_us: {max: 0.5}
  local_invalidates: {min: 1, max: 2})"));
  REQUIRE(result.failures.size() == 3);
  CHECK(result.failures[0] == "test.yaml:6:3: expected packets to be at least 3, but it is 2");
  CHECK_THAT(result.failures[1], Contains("simulated_us to be at most 0.5"));
  CHECK_THAT(result.failures[2], Contains("to be from 1 to 2, but it is 0"));
}

auto shipped_scripts() {
  return Catch::Generators::values<std::string>({"basics", "windows", "fast_registration",
                                                 "key_errors", "faults", "card_faults",
                                                 "shared_receives", "sweep"});
}

TEST_CASE("the shipped scripts pass, with the metrics announced") {
  const std::string name = GENERATE(shipped_scripts());
  CAPTURE(name);
  const Scenario scenario = load_study("scenarios/" + name + ".yaml").point(0);
  CHECK(names_of(passing(scenario).metrics) == metric_names(scenario));
}

TEST_CASE("the shipped scripts give the same on every cycle", "[slow]") {
  const std::string name = GENERATE(shipped_scripts());
  CAPTURE(name);
  run_both_ways(load_study("scenarios/" + name + ".yaml").point(0));
}

TEST_CASE("a stall tells the same story on every cycle", "[slow]") {
  const std::string steps = GENERATE(as<std::string>{}, unanswered_send, "\n- expect_recv: {qp: s}",
                                     "\n- expect_event: {node: server, type: qp_fatal}",
                                     "\n- rdma_write: {qp: c, region: near, remote: far, "
                                     "remote_offset: 1}\n- expect_recv: {qp: s}");
  CAPTURE(steps);
  CHECK_FALSE(run_both_ways(script_of(steps, {"queue_pairs.s.min_rnr_timer=1"})).passed());
}

TEST_CASE("a lost packet with no timeout tells the same story on every cycle", "[slow]") {
  CHECK_FALSE(
      run_both_ways(script_of(exchange, {"queue_pairs.c.timeout=0", "faults=[drop: {nth: 1}]"}))
          .passed());
}

}  // namespace
}  // namespace hcasim::scenarios::testing
