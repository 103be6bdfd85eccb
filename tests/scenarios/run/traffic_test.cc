#include <set>

#include "models/host/host.h"
#include "scenarios/engine/system.h"
#include "scenarios/engine/traffic/pairs.h"
#include "scenarios/engine/traffic/traffic.h"
#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

// Four nodes, h0 to h3, which all send.
Scenario traffic_of(const std::string& settings, const Settings& others = {}) {
  return scenario_of(R"(
name: test
nodes: {h: {device: connectx3, count: 4}}
workload: {kind: traffic, from: h, messages: 12, )" +
                         settings + "}",
                     others);
}

Scenario one_to_one(const std::string& settings, Settings others = {}) {
  others.insert(others.end(), {"nodes.h.count=2", "workload.from=h0", "workload.to=h1"});
  return traffic_of(settings, others);
}

std::vector<traffic::Pair> pairs_in(const Scenario& scenario) {
  return traffic::pairs_of(std::get<TrafficSettings>(scenario.workload), scenario.seed);
}

TEST_CASE("traffic of each operation runs on every card that has it") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  const std::string operation = GENERATE("write", "read", "send", "atomic");
  CAPTURE(device, operation);
  const std::string settings = "qps: 2, threads: 2, regions: 3, depth: 2, operation: " + operation;
  const Settings cards{"nodes.h.count=3", "nodes.h.device=" + device};
  if (device == "x722" && operation == "atomic") {
    CHECK_THROWS_WITH(traffic_of(settings, cards), Catch::Contains("does not support atomics"));
    return;
  }
  const Scenario scenario = traffic_of(settings, cards);
  const PointResult result = passing(scenario);
  CHECK(names_of(result.metrics) == metric_names(scenario));
  CHECK(metric(result, "message_rate_mops") * metric(result, "simulated_us") == Approx(3 * 12));
}

TEST_CASE("traffic sends the packets that its transport and size call for") {
  const auto [settings, packets_each] = GENERATE(table<std::string, int>({
      {"operation: read, size: 5000", 4},
      {"operation: read, size: 0", 2},
      {"operation: send, size: 33, inline: true, window: 1", 2},
      {"operation: write, transport: uc, size: 5000, region_size: 1MiB", 3},
      {"operation: send, transport: uc, size: 1, rx_depth: 1", 1},
      {"operation: send, transport: ud, size: 0", 1},
      {"operation: send, transport: ud, post_list: 5, signal_every: 2, qps: 2", 1},
  }));
  CAPTURE(settings);
  const PointResult result = passing(one_to_one(settings));
  CHECK(metric(result, "packets") == 12 * packets_each);
  CHECK(metric(result, "packet_hops") == 2 * 12 * packets_each);
}

TEST_CASE("traffic gives the same on every cycle", "[slow]") {
  const std::string operation = GENERATE("write", "read", "send", "atomic");
  CAPTURE(operation);
  const Scenario scenario =
      traffic_of("pattern: permutation, qps: 2, qp_choice: random, operation: " + operation,
                 {"nodes.h.count=2", "fabric.topology=fat_tree"});
  CHECK(run_point(scenario, {.every_cycle = true}) == passing(scenario));
}

TEST_CASE("a permutation gives every node one peer each way, and never itself") {
  const std::size_t count = GENERATE(2, 3, 17);
  Scenario scenario =
      traffic_of("pattern: permutation", {"nodes.h.count=" + std::to_string(count)});
  for (scenario.seed = 0; scenario.seed < 20; ++scenario.seed) {
    std::set<NodeIndex> responders;
    for (const traffic::Pair& pair : pairs_in(scenario)) {
      CHECK(pair.requester != pair.responder);
      CHECK(responders.insert(pair.responder).second);
    }
    CHECK(responders.size() == count);
  }
}

TEST_CASE("the seed draws the permutation") {
  const auto drawn = [](const std::string& seed) {
    return pairs_in(traffic_of("pattern: permutation", {"nodes.h.count=17", "seed=" + seed}));
  };
  CHECK(drawn("1") == drawn("1"));
  CHECK(drawn("1") != drawn("2"));
}

TEST_CASE("on a fat tree, packets cross two links within a leaf and four between leaves") {
  const std::string reads = "operation: read, size: 8, window: 1";
  const auto hops_to = [&](const std::string& peer) {
    const PointResult result = passing(
        traffic_of(reads, {"fabric.topology=fat_tree", "workload.from=h0", "workload.to=" + peer}));
    return metric(result, "packet_hops") / metric(result, "packets");
  };
  CHECK(hops_to("h1") == 2);
  CHECK(hops_to("h2") == 4);
  CHECK(hops_to("h") == Approx((2 + 4 + 4) / 3.0));
}

TEST_CASE("an incast is held to one link, and a permutation is not") {
  const Settings slow_links{"fabric.link=sdr"};  // 8 Gb/s
  const auto bandwidth = [&](const std::string& pattern) {
    return metric(passing(traffic_of("size: 16KiB, " + pattern, slow_links)), "bandwidth_gbps");
  };
  CHECK(bandwidth("pattern: incast, to: h0") == Approx(7.75).margin(0.25));
  CHECK(bandwidth("pattern: permutation") == Approx(4 * 7.75).margin(1));
}

// By Little's law, the rate times the latency is the number in flight.
TEST_CASE("depth bounds what a QP has in flight, and window what a thread has") {
  const auto [settings, in_flight] = GENERATE(table<std::string, int>(
      {{"qps: 2, depth: 1", 2}, {"qps: 8, window: 3", 3}, {"qps: 2, threads: 2, window: 2", 4}}));
  CAPTURE(settings);
  const PointResult result = passing(one_to_one(settings, {"workload.messages=100"}));
  CHECK(metric(result, "message_rate_mops") * metric(result, "latency_mean_us") ==
        Approx(in_flight).epsilon(0.1));
}

TEST_CASE("each region has a key of its own, which the warm-up brings into the cache") {
  const auto misses = [](const std::string& settings) {
    return metric(passing(one_to_one("size: 8, window: 1, " + settings)), "mpt_cache_misses");
  };
  CHECK(misses("regions: 5000") > misses("regions: 1") + 8);
  CHECK(misses("regions: 4, warmup: 50") == 0);
}

TEST_CASE("traffic recovers from loss, and reports a request that fails") {
  const std::string operation = GENERATE("write", "read", "send", "atomic");
  CAPTURE(operation);
  const Scenario lossy =
      one_to_one("operation: " + operation, {"faults=[drop: {from: h0, nth: 3}]"});
  CHECK(metric(passing(lossy), "retransmits") > 0);
  CHECK_THAT(failure_of(one_to_one("operation: " + operation,
                                   {"faults=[fail_request: {node: h0, nth: 3}]"})),
             Catch::StartsWith("on h0, a request to h1 has status general_err"));
}

TEST_CASE("traffic notices data that is damaged on its way into memory") {
  const auto [operation, victim, complaint] =
      GENERATE(table<std::string, std::uint32_t, std::string>({
          {"write", 1, "the data that was written to h1 is wrong from byte 0"},
          {"read", 0, "the data that h0 read from h1 is wrong from byte 0"},
          {"send", 1, "is wrong from byte 0"},
          {"atomic", 0, "atomics on one word of h1"},
      }));
  CAPTURE(operation);
  const Scenario scenario = one_to_one("size: 8, operation: " + operation);
  System system{scenario, {}};
  host::Host& host = system.node(NodeIndex{victim}).host();
  host.pcie().written().attach([&host](const host::DmaWritten& write) {
    if (write.length == 8) host.memory().fill(write.address, 1, 0xee);
  });
  const PointResult result = run_traffic(system, std::get<TrafficSettings>(scenario.workload));
  REQUIRE(result.failures.size() == 1);
  CHECK_THAT(result.failures.front(), Catch::Contains(complaint));
}

}  // namespace
}  // namespace hcasim::scenarios::testing
