#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

Scenario perftest_of(const std::string& settings, const Settings& others = {}) {
  return scenario_of(R"(
name: test
nodes: {a: {device: connectx3}, b: {device: connectx3}}
fabric: {link: fdr, mtu: 2048}
workload: {kind: perftest, client: a, server: b, )" +
                         settings + "}",
                     others);
}

double latency_of(const std::string& settings) {
  return metric(passing(perftest_of("iterations: 20, " + settings)), "latency_median_us");
}

auto every_test() {
  return Catch::Generators::values<std::string>({"write_lat", "send_lat", "read_lat", "atomic_lat",
                                                 "write_bw", "send_bw", "read_bw", "atomic_bw"});
}

TEST_CASE("each test gives the metrics announced") {
  const std::string test = GENERATE(every_test());
  CAPTURE(test);
  const Scenario scenario = perftest_of("iterations: 5, test: " + test);
  CHECK(names_of(passing(scenario).metrics) == metric_names(scenario));
}

TEST_CASE("each test gives the same on every cycle", "[slow]") {
  const std::string test = GENERATE(every_test());
  CAPTURE(test);
  const Scenario scenario = perftest_of("iterations: 5, test: " + test);
  CHECK(run_point(scenario, {.every_cycle = true}) == passing(scenario));
}

TEST_CASE("writes and sends report half a round trip, and reads and atomics a whole one") {
  const auto [test, reported_per_iteration, packets] = GENERATE(table<std::string, int, int>(
      {{"write_lat", 2, 4}, {"send_lat", 2, 4}, {"read_lat", 1, 2}, {"atomic_lat", 1, 2}}));
  CAPTURE(test);
  const PointResult result = passing(perftest_of("iterations: 300, test: " + test));
  CHECK(metric(result, "latency_mean_us") * reported_per_iteration * 300 ==
        Approx(metric(result, "simulated_us")).epsilon(0.01));
  CHECK(metric(result, "packets") == 300 * packets);
}

TEST_CASE("latency tests go inline up to perftest's limits") {
  const auto [test, limit] =
      GENERATE(table<std::string, int>({{"write_lat", 220}, {"send_lat", 236}}));
  const auto goes_inline = [name = test](int size) {
    const std::string settings = "test: " + name + ", size: " + std::to_string(size);
    return latency_of(settings) == latency_of(settings + ", inline_size: " + std::to_string(size));
  };
  CHECK(goes_inline(limit));
  CHECK_FALSE(goes_inline(limit + 1));
}

TEST_CASE("bandwidth is payload over the time from first post to last completion") {
  const PointResult result = passing(perftest_of("test: write_bw, iterations: 100"));
  const double elapsed_us = metric(result, "simulated_us");
  CHECK(metric(result, "message_rate_mops") == Approx(100 / elapsed_us));
  CHECK(metric(result, "bandwidth_gbps") == Approx(100 * 65536 * 8 / elapsed_us / 1000));
  CHECK(metric(result, "bandwidth_gbps") < 54.55);  // FDR's data rate
}

TEST_CASE("a stream ends whatever its depths and batches") {
  const std::string test = GENERATE("write_bw", "send_bw", "read_bw");
  const std::string shape =
      GENERATE("tx_depth: 1", "post_list: 64, cq_moderation: 16", "cq_moderation: 128",
               "tx_depth: 7, post_list: 3", "rx_depth: 2");
  CAPTURE(test, shape);
  passing(perftest_of("size: 100, iterations: 333, test: " + test + ", " + shape));
}

TEST_CASE("data arrives whole under loss") {
  const std::string test = GENERATE("write_lat", "send_lat", "read_lat", "write_bw", "read_bw");
  CAPTURE(test);
  const PointResult result = passing(
      perftest_of("size: 9001, iterations: 60, test: " + test, {"faults=[loss: {rate: 0.02}]"}));
  CHECK(metric(result, "retransmits") > 0);
}

TEST_CASE("a stream of atomics counts each one once under loss") {
  const PointResult result =
      passing(perftest_of("test: atomic_bw, iterations: 200", {"faults=[loss: {rate: 0.02}]"}));
  CHECK(metric(result, "retransmits") > 0);
}

TEST_CASE("a dead link fails the test with the completion's status") {
  CHECK_THAT(failure_of(perftest_of("test: write_lat", {"faults=[link_down: {at: 20us}]"})),
             Catch::Contains("has status retry_exc_err"));
}

TEST_CASE("data is judged right when the responder's writes are slow to land") {
  const std::string test = GENERATE("atomic_lat", "atomic_bw", "write_lat", "write_bw", "send_bw");
  CAPTURE(test);
  passing(perftest_of("iterations: 10, test: " + test, {"nodes.b.pcie_latency=5us"}));
}

}  // namespace
}  // namespace hcasim::scenarios::testing
