#include "models/hca/types.h"
#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

TEST_CASE("the nth send request fails with any status chosen, and moves no data") {
  for (const auto& status : names(hca::Status{})) {
    if (status.value == hca::Status::success) continue;
    const std::string name{status.text};
    CAPTURE(name);
    passing(script_of(R"(
- rdma_write: {qp: c, region: near, length: 8, remote: far}
- rdma_write: {qp: c, region: near, length: 8, remote: far, remote_offset: 8}
- expect_send: {qp: c}
- expect_memory: {region: far, offset: 8}
- expect_send: {qp: c, status: )" +
                          name + "}",
                      {"faults=[fail_request: {node: client, nth: 2, status: " + name + "}]"}));
  }
}

TEST_CASE("the nth receive fails") {
  passing(script_of(
      R"(
- repeat: {count: 2, steps: [recv: {qp: s}, send: {qp: c}]}
- expect_recv: {qp: s}
- expect_recv: {qp: s, status: loc_len_err})",
      {"faults=[fail_request: {node: server, queue: recv, nth: 2, status: loc_len_err}]"}));
}

TEST_CASE("a card's fault whose turn never came gets a note") {
  const PointResult result = passing(
      script_of("\n- recv: {qp: s}\n- send: {qp: c}",
                {"faults=[link_down: {at: 2s}, fail_request: {node: client, nth: 2}, "
                 "port_down: {node: server, at: 1s}, device_fatal: {node: server, at: 3s}]"}));
  CHECK(result.notes == std::vector<std::string>{
                            "The fault 'link_down' at 2s never struck: the run ended first.",
                            "The fault 'fail_request' with nth 2 never struck: the card of client "
                            "took only 1 send request.",
                            "The fault 'port_down' at 1s never struck: the run ended first.",
                            "The fault 'device_fatal' at 3s never struck: the run ended first."});
}

TEST_CASE("a workload rides out a short outage, and fails on a dead card") {
  const std::string workload =
      GENERATE("iser, initiator: a, target: b, operation: write, io_size: 16KiB, ios: 20",
               "perftest, client: a, server: b, test: write_bw, iterations: 20");
  const std::string node = GENERATE("a", "b");
  CAPTURE(workload, node);
  const auto under = [&](const std::string& fault) {
    return run_point(scenario_of(
        "nodes: {a: {device: connectx3}, b: {device: connectx3}}\nworkload: {kind: " + workload +
            "}",
        {"faults=[" + fault + " at: 20us, node: " + node + "}]"}));
  };
  const PointResult outage = under("port_down: {for: 1ms,");
  CHECK(outage.failures == std::vector<std::string>{});
  CHECK(metric(outage, "retransmits") > 0);
  CHECK_FALSE(under("device_fatal: {").passed());
}

}  // namespace
}  // namespace hcasim::scenarios::testing
