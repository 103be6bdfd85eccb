#include <algorithm>
#include <map>

#include "tests/scenarios/traces/samples.h"

namespace hcasim::scenarios::testing {
namespace {

const std::string one_iser_read =
    "kind: iser, initiator: a, target: b, operation: read, ios: 1, warmup: 3";

std::vector<std::string> rungs_of(const Ladder& ladder) {
  std::vector<std::string> rungs;
  for (const LadderSpan& span : ladder.spans) {
    rungs.push_back(fmt::format("{} {}: {}", ladder.sides.at(span.side), span.lane, span.label));
  }
  return rungs;
}

double quantile(const LatencyDistribution& distribution, double percent) {
  const auto found = std::ranges::find(distribution.quantiles, percent, &Quantile::percent);
  REQUIRE(found != distribution.quantiles.end());
  return found->latency_us;
}

TEST_CASE("the ladder of a lone I/O has no gaps, and adds up to its breakdown") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  const std::string policy = GENERATE("local_awaited", "remote");
  CAPTURE(device, policy);
  const PointResult result =
      passing(workload_on(device, one_iser_read, {"workload.invalidation=" + policy}));

  double reached_us = 0;
  std::map<std::string, double> parts;
  for (const LadderSpan& span : result.ladder.spans) {
    CHECK(span.begin_us == reached_us);
    CHECK(span.end_us > span.begin_us);
    reached_us = span.end_us;
    parts[span.part] += span.end_us - span.begin_us;
  }
  CHECK(reached_us == Approx(metric(result, "latency_mean_us")));
  for (const Metric& part : result.breakdown_us) {
    CHECK(parts[part.name] == Approx(part.value).margin(1e-9));
  }
}

TEST_CASE("a ladder puts each step on its side and lane") {
  const auto rungs = [](const std::string& policy) {
    return rungs_of(
        passing(workload_on("connectx3", one_iser_read, {"workload.invalidation=" + policy}))
            .ladder);
  };
  const std::vector<std::string> remote = rungs("remote");
  CHECK(remote.front() == "initiator cpu: post command");
  CHECK(remote.back() == "initiator cpu: handle completion");
  CHECK_THAT(remote, Catch::Contains(std::vector<std::string>{
                         "initiator card: fast register", "initiator wire: hop to card",
                         "target card: receive", "target cpu: post response",
                         "target pcie: payload read", "target wire: hop to card"}));

  const std::vector<std::string> awaited = rungs("local_awaited");
  CHECK(std::ranges::count(remote, "initiator pcie: CQE write") == 1);
  CHECK(std::ranges::count(awaited, "initiator pcie: CQE write") == 2);
  CHECK(std::ranges::count(awaited, "initiator card: invalidate") == 1);
}

TEST_CASE("under load the ladder is that of an I/O near the median") {
  const PointResult result = passing(workload_on(
      "connectx3",
      "kind: iser, initiator: a, target: b, operation: mixed, ios: 200, queue_depth: 16"));
  CHECK(result.ladder.spans.back().end_us ==
        Approx(metric(result, "latency_p50_us")).epsilon(1.0 / 128));
  CHECK(std::ranges::count(result.ladder.spans, "queueing", &LadderSpan::part) > 0);
}

TEST_CASE("a workload's distribution agrees with its metrics") {
  const auto [workload, median] = GENERATE(std::pair{short_iser, "latency_p50_us"},
                                           std::pair{short_perftest, "latency_median_us"},
                                           std::pair{short_traffic, "latency_median_us"});
  const PointResult result = passing(workload_on("connectx3", workload));
  REQUIRE(result.distributions.size() == 1);
  const LatencyDistribution& latency = result.distributions.front();
  CHECK(latency.name == "latency");
  CHECK(quantile(latency, 50) == metric(result, median));
  CHECK(quantile(latency, 99) == metric(result, "latency_p99_us"));
  CHECK(std::ranges::is_sorted(latency.quantiles, {}, &Quantile::latency_us));
}

TEST_CASE("each measure of a script has a distribution, and a bandwidth test has none") {
  const PointResult result = passing(script_of(R"(
  - repeat: {count: 3, steps: [{measure: {name: nap, steps: [{wait: 1us}]}}]}
  - measure: {name: nap, steps: [{wait: 5us}]}
  - measure: {name: doze, steps: [{wait: 2us}]})"));
  REQUIRE(result.distributions.size() == 2);
  const LatencyDistribution& nap = result.distributions.front();
  CHECK(nap.name == "nap");
  CHECK(nap.samples == 4);
  CHECK(quantile(nap, 0) == 1);
  CHECK(quantile(nap, 75) == 1);
  CHECK(quantile(nap, 80) == 5);
  CHECK(quantile(nap, 100) == 5);
  CHECK(result.ladder == Ladder{});

  CHECK(passing(workload_on("connectx3", short_perftest, {"workload.test=write_bw"}))
            .distributions.empty());
}

}  // namespace
}  // namespace hcasim::scenarios::testing
