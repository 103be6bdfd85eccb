#include <fmt/format.h>

#include "tests/scenarios/run/run.h"

// Scripts and perftest on each card.
namespace hcasim::scenarios::testing {
namespace {

using Catch::Contains;

Scenario shipped(const std::string& name, const Settings& settings = {}) {
  std::vector<Override> overrides;
  for (const std::string& setting : settings) overrides.push_back(parse_override(setting, "--set"));
  return load_study("scenarios/" + name + ".yaml", overrides).point(0);
}

Scenario on_x722(std::string_view steps) {
  return script_of(steps, {"nodes.client.device=x722", "nodes.server.device=x722",
                           "regions.near.access=[local_write, remote_read, remote_write]"});
}

TEST_CASE("every perftest runs on every card that has its operation") {
  const presets::Preset* card = GENERATE(from_range(presets::all_presets()));
  const std::string test = GENERATE("write_lat", "send_lat", "read_lat", "atomic_lat", "write_bw",
                                    "send_bw", "read_bw", "atomic_bw");
  const std::string yaml = fmt::format(
      "nodes: {{a: {{device: {0}}}, b: {{device: {0}}}}}\n"
      "workload: {{kind: perftest, test: {1}, client: a, server: b, iterations: 60}}",
      card->name, test);
  INFO(yaml);
  if (test.starts_with("atomic") && !card->abilities.atomics) {
    CHECK_THROWS_WITH(scenario_of(yaml), Contains("does not support atomics"));
    return;
  }
  const Scenario scenario = scenario_of(yaml);
  const PointResult result = passing(scenario);
  CHECK(metric(result, "retransmits") == 0);
  if (!test.ends_with("_bw")) {
    CHECK(metric(result, "latency_median_us") > to_microseconds(scenario.fabric.switch_latency));
    return;
  }
  if (test == "atomic_bw") return;  // its messages are 8 bytes
  // Large messages fill most of the link, or of a slower bus.
  const double link_gbps =
      8e-3 * MiB / to_microseconds(data_rate(scenario.fabric.link).time_for(MiB));
  CHECK(metric(result, "bandwidth_gbps") < link_gbps);
  CHECK(metric(result, "bandwidth_gbps") > link_gbps / 2);
}

TEST_CASE("an X722 fast-registers, serves a read and invalidates, past the wrap of the tag") {
  const PointResult result = passing(on_x722(R"(
  - repeat:
      count: 300
      steps:
        - fast_reg: {qp: s, fast_region: fast, region: far, offset: 100, length: 4KiB, access: [remote_read]}
        - expect_send: {qp: s}
        - rdma_read: {qp: c, region: near, length: 4KiB, remote: fast}
        - expect_send: {qp: c}
        - local_inv: {qp: s, key: fast}
        - expect_send: {qp: s, opcode: local_inv}
  - expect_memory: {region: near, length: 4KiB, fill: 0}
  - expect_memory: {region: near, offset: 4KiB, fill: 0x11})"));
  CHECK(metric(result, "local_invalidates") == 300);
  CHECK(result.uncalibrated == std::vector<std::string>{"x722"});
}

// The X722 reports a dead lkey as a remote access error.
TEST_CASE("invalidate_sink ends the key of a read's sink, after its data has come") {
  const bool invalidates = GENERATE(false, true);
  const PointResult result =
      passing(on_x722(fmt::format(R"(
  - fast_reg: {{qp: s, fast_region: fast, region: far, length: 4KiB, access: [local_write, remote_write]}}
  - rdma_read: {{qp: s, region: fast, remote: near, invalidate_sink: {}}}
  - expect_send: {{qp: s, opcode: fast_reg}}
  - expect_send: {{qp: s, opcode: rdma_read}}
  - expect_memory: {{region: far, length: 4KiB, fill: 0x11}}
  - rdma_write: {{qp: s, region: fast, remote: near}}
  - expect_send: {{qp: s, status: {}}})",
                                  invalidates, invalidates ? "rem_access_err" : "success")));
  CHECK(metric(result, "local_invalidates") == (invalidates ? 1 : 0));
}

TEST_CASE("a refused key is explained by its own name on every card") {
  const presets::Preset* card = GENERATE(from_range(presets::all_presets()));
  const std::string failure = failure_of(scenario_of(fmt::format(R"(
nodes: {{a: {{device: {0}}}, b: {{device: {0}}}}}
queue_pairs: {{p: {{node: a, peer: q}}, q: {{node: b, peer: p}}}}
regions:
  near: {{node: a, size: 64, access: [local_write, remote_write]}}
  closed: {{node: b, size: 64}}
  other: {{node: b, size: 64}}
script:
  - rdma_read: {{qp: p, region: near, remote: closed}}
  - expect_send: {{qp: p}})",
                                                                 card->name)));
  CHECK_THAT(failure, Contains("b refused key") && Contains("(closed)"));
  CHECK_THAT(failure, !Contains("terminated"));
}

TEST_CASE("a Terminate that is not about a key is explained") {
  const std::string send = "\n  - send: {qp: c, region: near}\n  - expect_send: {qp: c}";
  CHECK_THAT(failure_of(on_x722(send)),
             Contains("server terminated a connection because a Send found no receive; iWARP has "
                      "no RNR") &&
                 Contains("(s)"));
  CHECK_THAT(failure_of(on_x722("\n  - recv: {qp: s, region: far, length: 8}" + send)),
             Contains("a Send was longer than its receive"));
}

TEST_CASE("a script's queues can be as deep as a Tavor's") {
  passing(scenario_of(R"(
nodes: {a: {device: tavor}, b: {device: tavor}}
srqs: {shared: {node: b, depth: 65535}}
queue_pairs: {p: {node: a, peer: q, depth: 65535}, q: {node: b, peer: p, srq: shared}}
regions: {near: {node: a, size: 64}, far: {node: b, size: 64, access: [local_write, remote_write]}}
script:
  - rdma_write: {qp: p, region: near, remote: far}
  - expect_send: {qp: p})"));
}

TEST_CASE("late linking on Tavor is found when a WQE is posted, and when the card fetches it") {
  const std::string queue = GENERATE("rq", "srq");
  const PointResult result = passing(shipped("tavor_" + queue + "_late"));
  REQUIRE(result.findings.size() >= 2);
  CHECK_THAT(result.findings.front().message, Contains("is posted with no valid next address"));
  const checker::Finding& finding = result.findings.back();
  CHECK(finding.rule == checker::Rule::tavor_recv_unlinked);
  CHECK(finding.node == "server");
  CHECK(finding.qp.has_value() == (queue == "rq"));
  CHECK(finding.srq.has_value() == (queue == "srq"));
  CHECK(finding.wqe == 0);
  CHECK(finding.cycle > 0);
  CHECK_THAT(finding.message, Contains("receive WQE 0 of") && Contains("the card fetched it"));

  CHECK(passing(shipped("tavor_" + queue + "_prelinked")).findings.empty());
}

TEST_CASE("turning the checker off drops its findings, and changes no metric") {
  const Scenario scenario = shipped("tavor_rq_late");
  const PointResult unchecked = run_point(scenario, {.check = false});
  CHECK(unchecked.passed());
  CHECK(unchecked.findings.empty());
  CHECK(unchecked.metrics == passing(scenario).metrics);
}

TEST_CASE("a run passes only if exactly the expected rules are broken") {
  CHECK_THAT(failure_of(shipped("tavor_rq_late", {"expect_findings=[]"})),
             Contains("broke the rule tavor-recv-unlinked"));
  CHECK_THAT(failure_of(shipped("tavor_rq_prelinked", {"expect_findings=[tavor-recv-unlinked]"})),
             Contains("expected the finding tavor-recv-unlinked"));
}

TEST_CASE("a run that late linking has broken still has its finding") {
  const PointResult result =
      run_point(shipped("tavor_rq_prelinked", {"nodes.server.receive_linking=late"}), {});
  REQUIRE(result.failures.size() == 2);
  CHECK_THAT(result.failures[0], Contains("cannot match a CQE"));
  REQUIRE_FALSE(result.findings.empty());
  CHECK(result.findings.front().rule == checker::Rule::tavor_recv_unlinked);
}

}  // namespace
}  // namespace hcasim::scenarios::testing
