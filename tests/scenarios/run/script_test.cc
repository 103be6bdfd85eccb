#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("a send carries part of a region, inline or not") {
  const std::string how = GENERATE("false", "true");
  const PointResult result = passing(script_of(R"(
- recv: {qp: s, region: far, offset: 100, length: 200}
- send: {qp: c, region: near, offset: 5, length: 60, immediate: 9, solicited: true, inline: )" +
                                               how + R"(}
- expect_recv: {qp: s, opcode: recv, length: 60, immediate: 9, invalidated: none}
- expect_send: {qp: c, opcode: send}
- expect_memory: {region: far, length: 100}
- expect_memory: {region: far, offset: 100, length: 60, fill: 0x11}
- expect_memory: {region: far, offset: 160})"));
  CHECK(metric(result, "packets") == 2);
}

TEST_CASE("a write with immediate data takes a receive") {
  passing(script_of(R"(
- recv: {qp: s}
- rdma_write: {qp: c, region: near, length: 5000, remote: far, remote_offset: 3, immediate: 1}
- expect_recv: {qp: s, opcode: recv_rdma_with_imm, length: 5000, immediate: 1}
- expect_memory: {region: far, offset: 3, length: 5000, fill: 0x11}
- expect_memory: {region: far, offset: 5003})"));
}

TEST_CASE("a fence holds a write back until the read before it has landed") {
  passing(script_of(R"(
- chain:
    steps:
    - rdma_read: {qp: c, region: near, length: 8KiB, remote: far, signaled: false}
    - rdma_write: {qp: c, region: near, length: 8KiB, remote: far, remote_offset: 8KiB, fence: true}
- expect_send: {qp: c, opcode: rdma_write}
- expect_memory: {region: far, fill: 0x22})",
                    {"regions.far.fill=0x22"}));
}

TEST_CASE("atomics take their operands from the step") {
  passing(script_of(R"(
- compare_swap: {qp: c, region: near, remote: far, remote_offset: 8, compare: 1, swap: 2}
- fetch_add: {qp: c, region: near, offset: 8, remote: far, add: 0x0303030303030303}
- compare_swap: {qp: c, region: near, offset: 16, remote: far, compare: 0x0303030303030303, swap: 0}
- expect_send: {qp: c, opcode: compare_swap}
- expect_send: {qp: c, opcode: fetch_add}
- expect_send: {qp: c, opcode: compare_swap}
- expect_memory: {region: near, length: 16}
- expect_memory: {region: near, offset: 16, length: 8, fill: 3}
- expect_memory: {region: far})"));
}

TEST_CASE("a bind takes the tag after the last, and tags wrap") {
  passing(script_of(R"(
- bind_mw: {qp: s, window: win, region: far, access: [remote_write], tag: 255, signaled: false}
- local_inv: {qp: s, key: win, signaled: false}
- bind_mw: {qp: s, window: win, region: far, offset: 64, access: [remote_write]}
- expect_send: {qp: s, opcode: bind_mw}
- rdma_write: {qp: c, region: near, length: 1, remote: {name: win, tag: 0}}
- expect_send: {qp: c}
- expect_memory: {region: far, offset: 64, length: 1, fill: 0x11})"));
}

TEST_CASE("fast registrations that are in flight together keep their own page lists") {
  passing(script_of(R"(
- recv: {qp: c, region: near, length: 4KiB}
- recv: {qp: c, region: near, offset: 4KiB, length: 4KiB}
- rdma_write: {qp: c, region: near, length: 4KiB, remote: far, remote_offset: 8KiB}
- expect_send: {qp: c}
- chain:
    steps:
    - fast_reg: {qp: s, fast_region: fast, region: far, length: 4KiB}
    - send: {qp: s, region: fast}
    - local_inv: {qp: s, key: fast}
    - fast_reg: {qp: s, fast_region: fast, region: far, offset: 8KiB, length: 4KiB}
    - send: {qp: s, region: fast}
- expect_recv: {qp: c, length: 4KiB}
- expect_recv: {qp: c, length: 4KiB}
- expect_memory: {region: near, length: 4KiB, fill: 0}
- expect_memory: {region: near, offset: 4KiB, fill: 0x11})"));
}

TEST_CASE("the card is the judge of a fast region's page limit") {
  CHECK_THAT(failure_of(script_of(R"(
- fast_reg: {qp: s, fast_region: fast, region: far, offset: 1, length: 8KiB}
- expect_send: {qp: s})")),
             Contains("(fast) because"));
}

TEST_CASE("a long script reuses its queues, and its tags wrap") {
  const PointResult result = passing(script_of(R"(
- repeat:
    count: 700
    steps:
    - fast_reg: {qp: s, fast_region: fast, region: far, length: 64, access: [remote_read]}
    - recv: {qp: s}
    - expect_send: {qp: s}
    - send: {qp: c, invalidate: fast}
    - expect_recv: {qp: s, invalidated: fast}
    - expect_send: {qp: c})",
                                               {"queue_pairs.c.depth=1", "queue_pairs.s.depth=1"}));
  CHECK(metric(result, "remote_invalidates") == 700);
  CHECK(metric(result, "local_invalidates") == 0);
}

TEST_CASE("measures nest, and those of one name pool their samples") {
  const Scenario scenario = script_of(R"(
- measure:
    name: whole
    steps:
    - repeat: {count: 3, steps: [{measure: {name: part, steps: [{wait: 2us}]}}]}
    - measure: {name: part, steps: [{wait: 10us}]})");
  const PointResult result = passing(scenario);
  CHECK(metric(result, "simulated_us") == 16);
  CHECK(metric(result, "packets") == 0);
  CHECK(metric(result, "whole_mean_us") == 16);
  CHECK(metric(result, "part_mean_us") == 4);
  CHECK(metric(result, "part_p50_us") == 2);
  CHECK(metric(result, "part_p99_us") == 10);
}

TEST_CASE("a completion that differs is shown beside what was expected") {
  const std::string exchange = R"(
- recv: {qp: s, region: far}
- send: {qp: c, region: near, length: 8}
- expect_recv: {qp: s, )";
  const auto [expectation, message] = GENERATE(table<std::string, std::string>({
      {"status: [loc_len_err, wr_flush_err]",
       "expected status loc_len_err or wr_flush_err, but got status success"},
      {"opcode: recv_rdma_with_imm", "expected opcode recv_rdma_with_imm, but got opcode recv"},
      {"length: 9, immediate: 16",
       "expected length 9, immediate 0x10, but got length 8, immediate none"},
  }));
  CHECK(failure_of(script_of(exchange + expectation + "}")) ==
        "test.yaml:4:3: expect_recv on s: " + message);
}

TEST_CASE("an invalidation that was not expected is named") {
  CHECK_THAT(failure_of(script_of(R"(
- bind_mw: {qp: s, window: win, region: far}
- recv: {qp: s}
- expect_send: {qp: s}
- send: {qp: c, invalidate: win}
- expect_recv: {qp: s, invalidated: none})")),
             Contains("expected invalidated none, but got invalidated win (key 0x"));
}

TEST_CASE("a failure gives the round of each repeat around it") {
  CHECK(failure_of(script_of(R"(
- repeat:
    count: 5
    steps:
    - expect_memory: {region: far, offset: 4KiB}
    - rdma_write: {qp: c, region: near, length: 1, remote: far, remote_offset: 9000}
    - expect_send: {qp: c})")) ==
        "test.yaml:5:7: round 2 of 5: expect_memory of far: expected 0x00, but got 0x11 at offset "
        "9000");
}

TEST_CASE("a refused key is explained by who invalidated it") {
  const auto [invalidation, culprit] = GENERATE(table<std::string, std::string>({
      {"local_inv: {qp: s, key: win}", "invalidated by a local invalidate on QP 0x"},
      {"send: {qp: c, invalidate: win, signaled: false}",
       "invalidated by a send-with-invalidate from client to QP 0x"},
  }));
  const std::string failure = failure_of(script_of(R"(
- bind_mw: {qp: s, window: win, region: far, length: 100, access: [remote_write], tag: 7}
- recv: {qp: s}
- expect_send: {qp: s}
- )" + invalidation + R"(
- wait: 10us
- rdma_write: {qp: c, region: near, length: 16, remote: win}
- expect_send: {qp: c})"));
  CHECK_THAT(failure,
             StartsWith("test.yaml:8:3: expect_send on c: expected status success, but got "
                        "status rem_access_err\n  server refused key 0x"));
  CHECK_THAT(failure, Contains("07 (win) because") && Contains(" us, cycle ") &&
                          Contains("of 16 B at 0x") &&
                          Contains("during set-up: allocated as a type 2 window") &&
                          Contains("bound with tag 0x07") && Contains(culprit));
}

TEST_CASE("a key's history is cut to its last few changes") {
  const std::string failure = failure_of(script_of(R"(
- repeat:
    count: 50
    steps:
    - fast_reg: {qp: s, fast_region: fast, region: far, length: 64, signaled: false}
    - local_inv: {qp: s, key: fast}
    - expect_send: {qp: s}
- fast_reg: {qp: s, fast_region: fast, region: far, length: 64, access: [remote_read], tag: 3}
- expect_send: {qp: s}
- rdma_read: {qp: c, region: near, length: 8, remote: {name: fast, tag: 2}}
- expect_send: {qp: c})"));
  CHECK_THAT(failure, Contains("the tag is 0x02, and the current one is 0x03") &&
                          Contains("the last 6 of the key's 102 changes"));
}

TEST_CASE("a post outside its region is the card's to refuse") {
  CHECK_THAT(failure_of(script_of(R"(
- rdma_write: {qp: c, region: near, offset: 16KiB, length: 1, remote: far}
- expect_send: {qp: c})")),
             Contains("got status loc_prot_err") && Contains("client refused key") &&
                 Contains("the key grants 16384 B at 0x"));
}

TEST_CASE("a wrong event comes with the refusal behind it") {
  CHECK_THAT(failure_of(script_of(R"(
- dereg: {key: far}
- rdma_write: {qp: c, region: near, remote: far}
- expect_event: {node: server, type: qp_fatal})")),
             StartsWith("test.yaml:4:3: expect_event on server: expected qp_fatal, but got "
                        "qp_access_err") &&
                 Contains("deregistered or deallocated by the driver"));
}

TEST_CASE("a region that is registered again reaches the same memory") {
  passing(script_of(R"(
- dereg: {key: near}
- reg: {key: near}
- rdma_write: {qp: c, region: near, length: 64, remote: far}
- expect_send: {qp: c}
- expect_memory: {region: far, length: 64, fill: 0x11})"));
}

TEST_CASE("a release must end as its step says") {
  CHECK(failure_of(script_of("\n- dereg: {key: far, error: ebusy}")) ==
        "test.yaml:2:3: dereg of far: expected ebusy, but got success");
  CHECK(failure_of(script_of("\n- dealloc_mw: {key: win}\n- dealloc_mw: {key: win}")) ==
        "test.yaml:3:3: dealloc_mw of win: expected success, but got einval (it is already gone)");
  CHECK(failure_of(script_of(R"(
- bind_mw: {qp: s, window: win, region: far}
- expect_send: {qp: s}
- dereg: {key: far})")) ==
        "test.yaml:4:3: dereg of far: expected success, but got ebusy (a window is bound to it)");
}

TEST_CASE("a full queue says how to make room") {
  CHECK_THAT(failure_of(script_of("\n- repeat: {count: 9999, steps: [{recv: {qp: s}}]}",
                                  {"queue_pairs.s.depth=256"})),
             Contains("cannot post to s: its receive queue of 256 is full") &&
                 Contains("round 257 of 9999"));
  CHECK_THAT(failure_of(script_of(R"(
- repeat: {count: 9999, steps: [{rdma_write: {qp: c, region: near, length: 1, remote: far}}]})")),
             Contains("cannot post to c: its send queue of") && Contains("raise the QP's depth"));
}

TEST_CASE("a full queue says that its depth was rounded up") {
  CHECK_THAT(
      failure_of(script_of("\n- repeat: {count: 99, steps: [rdma_write: {qp: c, remote: far}]}",
                           {"queue_pairs.c.depth=1"})),
      Contains("(depth 1, which the provider rounds up) is full"));
}

TEST_CASE("a check of memory waits for the writes on their way to it") {
  const std::string write = R"(
- rdma_write: {qp: c, region: near, length: 8, remote: far}
- expect_send: {qp: c}
- expect_memory: {region: far, length: 8, fill: )";
  const Settings slow{"nodes.server.pcie_latency=5us"};
  passing(script_of(write + "0x11}", slow));
  CHECK_THAT(failure_of(script_of(write + "0}", slow)), Contains("but got 0x11"));
}

TEST_CASE("a QP may be connected to another on its node, or to itself") {
  const std::string peer = GENERATE("s", "c");
  Settings settings{"queue_pairs.c.node=server", "regions.near.node=server"};
  if (peer == "c") settings.emplace_back("queue_pairs={c: {node: server, peer: c}}");
  passing(script_of(R"(
- recv: {qp: )" + peer + R"(}
- rdma_write: {qp: c, region: near, remote: far, immediate: 5}
- expect_recv: {qp: )" + peer +
                        R"(, immediate: 5}
- expect_send: {qp: c}
- expect_memory: {region: far, fill: 0x11})",
                    settings));
}

TEST_CASE("an SRQ is reused round and round, and says when it is full") {
  const Settings shared{"srqs.pool={node: server, depth: 2}", "queue_pairs.s.srq=pool"};
  passing(script_of(R"(
- repeat:
    count: 50
    steps:
    - recv: {srq: pool, region: far}
    - send: {qp: c, region: near, length: 5000}
    - expect_recv: {qp: s, length: 5000}
    - expect_send: {qp: c}
- expect_memory: {region: far, length: 5000, fill: 0x11})",
                    shared));
  CHECK_THAT(failure_of(script_of("\n- repeat: {count: 9, steps: [recv: {srq: pool}]}", shared)),
             Contains("round 4 of 9: cannot post to pool: its receive queue of 3 (depth 2,"));
}

}  // namespace
}  // namespace hcasim::scenarios::testing
