#include <catch2/catch.hpp>

#include "tests/scenarios/load/samples.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;

struct Refusal {
  std::string input;
  std::string message;
};

// Each input is one or more lines to put after `start`, and each message is the start of the error.
void check_additions(const std::string& start, const std::vector<Refusal>& cases) {
  for (const Refusal& one : cases) {
    INFO(one.input);
    CHECK_THAT(refusal_of(start + one.input + "\n"), StartsWith("s.yaml:" + one.message));
  }
}

// Each input is the argument of a --set.
void check_assignments(const std::string& text, const std::vector<Refusal>& cases) {
  for (const Refusal& one : cases) {
    INFO(one.input);
    CHECK_THAT(refusal_of(text, {one.input}), Contains(one.message));
  }
}

TEST_CASE("a bad key is refused with its place and the nearest valid one") {
  check_additions(
      iser_sample,
      {
          {"fabrik: {}", "3:1: unknown key 'fabrik' in 'scenario'; did you mean 'fabric'?"},
          {"Seed: 1", "3:1: unknown key 'Seed' in 'scenario'; did you mean 'seed'?"},
          {"fabric: {mut: 256}", "3:10: unknown key 'mut' in 'fabric'; did you mean 'mtu'?"},
          {"fabric: {mtu:256}", "3:10: unknown key 'mtu:256' in 'fabric'; YAML needs a space"},
          {"fabric: {lanes_up: 4}",
           "3:10: unknown key 'lanes_up' in 'fabric'; the nearest is 'link'\n"
           "  valid here: link, topology, mtu,"},
          {"seed: 1\nseed: 2", "4:1: duplicate key 'seed'; it is already on line 3"},
          {"fabric: {mtu: 256, mtu: 512}", "3:20: duplicate key 'mtu'"},
          {"[a]: 1", "3:1: a key must be a name"},
          {"expect: {iosp: {min: 1}}",
           "3:10: this scenario has no metric 'iosp'; did you mean 'iops'?"},
      });
  check_additions(
      "nodes:\n  a: ",
      {
          {"{devise: connectx3}", "2:7: unknown key 'devise' in 'a'; did you mean 'device'?"},
          {"{device: connectx3, ordering: x}",
           "2:26: unknown key 'ordering' in 'a'; did you mean 'strong_ordering'?"},
      });
  check_additions(two_nodes, {
                                 {"workload: {knid: iser}",
                                  "2:12: unknown key 'knid' in 'workload'; did you mean 'kind'?"},
                             });
}

TEST_CASE("what is missing is named") {
  check_additions("", {
                          {"name: x", "1:1: 'scenario' needs the key 'nodes'"},
                          {"nodes:", "1:1: nodes: name at least one"},
                          {"nodes: {a: {}}", "1:9: 'a' needs the key 'device'"},
                          {two_nodes, "1:1: a scenario needs a 'workload' or a 'script'"},
                          {two_nodes + "workload: {kind: iser, target: b}",
                           "2:1: 'workload' needs the key 'initiator'"},
                          {two_nodes + "script:", "2:1: script: give at least one step"},
                          {iser_sample + "script: []", "3:1: 'script' cannot go with 'workload'"},
                      });
}

TEST_CASE("a bad value is refused with what would do") {
  check_additions(
      iser_sample,
      {
          {"seed: -1", "3:7: seed: '-1' is not a whole number"},
          {"seed:", "3:1: seed: expected a single value, but found nothing"},
          {"seed: [1]", "3:7: seed: expected a single value, but found a list"},
          {"name: \"a\\eb\"", "3:7: name: 'a b' is not one line"},
          {"fabric: fdr", "3:9: fabric: expected a map of keys and values, but found 'fdr'"},
          {"fabric: {link: fdr14}", "3:16: link: unknown value 'fdr14'; did you mean 'fdr10'?"},
          {"fabric: {mtu: 1500}", "3:15: mtu: '1500' is not 256, 512, 1024, 2048 or 4096"},
          {"fabric: {cable_delay: 5}", "3:23: cable_delay: '5' is not a time"},
          {"faults: [drop]", "3:10: faults: write each fault as"},
          {"faults: [{dorp: {}}]", "3:11: unknown fault 'dorp'; did you mean 'drop'?"},
          {"faults: [{drop: {nth: 0}}]", "3:23: nth: '0' is not between 1 and"},
          {"faults: [{drop: {nth: 1, rate: 1}}]", "3:26: a fault has either 'nth' or 'rate'"},
          {"faults: [{drop: {from: a, to: a}}]", "3:31: to: no packet goes to its own sender"},
          {"faults: [{delay: {nth: 1}}]", "3:11: 'delay' needs the key 'by'"},
          {"faults: [{loss: {rate: 5}}]", "3:24: rate: '5' is not between 0 and 1"},
          {"faults: [{loss: {rate: .nan}}]", "3:24: rate: '.nan' is not a number"},
          {"expect: {iops: 5}", "3:16: iops: give its bounds"},
          {"expect: {iops: {min: 2, max: 1}}", "3:30: max: it is less than 'min'"},
      });
  check_assignments(
      iser_sample,
      {
          {"workload.io_size=4 parsecs", "'4 parsecs' is not a size"},
          {"workload.io_size=1000", "'1000' is not a multiple of 512 bytes"},
          {"workload.io_size=2MiB", "'2MiB' is not between 512B and 2044KiB"},
          {"workload.immediate_data=128k", "'128k' is not between 0B and 64KiB"},
          {"workload.queue_depth=513", "'513' is not between 1 and 512"},
          {"workload.ios=0", "'0' is not between 1 and"},
          {"workload.target=a", "the two ends must be different nodes"},
          {"workload.target_service_time=1000s", "longer than the limit of 86400s"},
          {"nodes.a.pcie=gen9x8", "'gen9x8' is not a PCIe slot"},
          {"nodes.a.device=connectx", "unknown device 'connectx'; did you mean 'connectx3'?"},
          {"workload={kind: perftest, test: atomic_lat, client: a, server: b, size: 4}",
           "always 8 bytes"},
          {"workload={kind: perftest, test: send_bw, client: a, server: b, post_list: 200}",
           "'200' is not between 1 and 128"},
      });
  CHECK_THAT(refusal_of(iser_sample, {"nodes.c={device: connectx3}", "fabric.topology=direct"}),
             Contains("a direct cable joins 2 nodes, not 3"));
}

TEST_CASE("a script's steps are checked against its objects") {
  check_additions(
      script_sample,
      {
          {"- sned: {qp: p}", "7:3: unknown step 'sned'; did you mean 'send'?"},
          {"- send:\n  qp: p", "8:3: 'qp' stands beside 'send': indent it further"},
          {"- send: {qp: pp}", "7:14: qp: no queue pair is named 'pp'; did you mean 'p'?"},
          {"- send: {qp: p, region: naer}",
           "7:25: region: no region or window is named 'naer'; did you mean 'near'?"},
          {"- send: {qp: p, region: far}",
           "7:25: region: 'far' is on node 'b', but this step needs one on 'a'"},
          {"- send: {qp: p, region: win}", "7:25: region: 'win' is a window, not a region"},
          {"- send: {qp: p, length: 8}", "7:3: 'send' needs the key 'region'"},
          {"- send: {qp: p, region: near, offset: 5k}",
           "7:39: offset: '5k' is past the end of 'near'"},
          {"- send: {qp: p, region: near, inline: true}", "7:39: inline: 4096 bytes are more than"},
          {"- send: {qp: q, immediate: 1, invalidate: win}",
           "7:31: a send carries 'immediate' or 'invalidate'"},
          {"- rdma_write: {qp: p, remote: near}", "7:31: remote: 'near' is on node 'a'"},
          {"- local_inv: {qp: p, key: {name: win, tag: 256}}",
           "7:44: tag: '256' is not between 0 and 255"},
          {"- bind_mw: {qp: p, window: fast, region: near}",
           "7:28: window: 'fast' is a fast region, not a window"},
          {"- fast_reg: {qp: p, fast_region: fast, region: near, length: 8k}",
           "7:13: fast_reg: 8KiB at offset 0 reaches past"},
          {"- expect_memory: {region: near, offset: 1, length: 4k}",
           "7:18: expect_memory: 4KiB at offset 1 reaches past"},
          {"- expect_send: {qp: p, status: sucess}",
           "7:32: status: unknown value 'sucess'; did you mean 'success'?"},
          {"- dereg: {key: win}", "7:16: key: 'win' is a window, not a region: use dealloc_mw"},
          {"- chain: {steps: [send: {qp: p}, send: {qp: q}]}",
           "7:45: qp: a chain posts to one queue pair"},
          {"- chain: {steps: [wait: 1us]}", "7:19: a chain holds only posts to a send queue"},
          {"- wait: 10", "7:9: wait: '10' is not a time"},
          {"- repeat: {count: 1e9, steps: [repeat: {count: 1e9, steps: [wait: 0]}]}",
           "7:32: the script runs more steps than the limit"},
          {"- repeat: {count: 25, steps: [wait: 3600s]}",
           "7:37: wait: the script waits for longer than the limit"},
      });
  check_assignments(
      script_sample + "- wait: 0\n",
      {
          {"queue_pairs.p.node=c", "no node is named 'c'"},
          {"queue_pairs.r={node: a, peer: q}", "the peer of 'q' is 'p', not 'r'"},
          {"queue_pairs.p.retry_count=8", "'8' is not between 0 and 7"},
          {"regions.near.size=0", "'0' is not between 1B and"},
          {"regions.near.access=[remote_write]", "needs local_write too"},
          {"windows.near={node: a}", "'near' is already the name of a region or window"},
          {"windows.win.type=3", "'3' is not between 1 and 2"},
      });
}

TEST_CASE("an operation that the device lacks is refused") {
  const std::string lacks = "the connectx3 of node 'a' does not support ";
  check_assignments(iser_sample, {
                                     {"fabric.link=10gbe", lacks + "10gbe links"},
                                     {"nodes.a.memory_extensions=false",
                                      lacks + "fast registration: its memory_extensions is false"},
                                 });
  CHECK(refusal_of(iser_sample, {"nodes.b.memory_extensions=false"}) == "accepted");
  CHECK_THAT(refusal_of(script_sample + "- rdma_read: {qp: p, remote: far, invalidate_sink: true}"),
             Contains(lacks + "read-with-invalidate"));

  const std::vector<std::string> old_card{"nodes.a.memory_extensions=false", "fast_regions="};
  CHECK_THAT(refusal_of(script_sample + "- wait: 0", old_card), Contains(lacks + "type 2 windows"));
  const std::vector<std::string> no_windows{old_card[0], old_card[1], "windows="};
  CHECK_THAT(refusal_of(script_sample + "- local_inv: {qp: p, key: near}", no_windows),
             Contains(lacks + "local invalidation"));
  CHECK_THAT(refusal_of(script_sample + "- send: {qp: p, invalidate: far}", no_windows),
             Contains(lacks + "send-with-invalidate"));
}

TEST_CASE("expect_findings takes the checker's rules") {
  check_assignments(iser_sample, {
                                     {"expect_findings=[tavor-recv-unlinkd]",
                                      "did you mean 'tavor-recv-unlinked'?"},
                                     {"expect_findings=[tavor-recv-unlinked]", "accepted"},
                                     {"expect_findings=[]", "accepted"},
                                 });
}

TEST_CASE("a bad sweep or override says where it came from") {
  check_additions(
      iser_sample,
      {
          {"sweep: {workload.io_sise: [512]}",
           "3:9: unknown key 'io_sise' in 'workload'; did you mean 'io_size'?"},
          {"sweep: {seed: [1, 2], workload.ios: [1, 0]}",
           "3:41: ios: '0' is not between 1 and 1000000000\n  in point 1: seed=1, workload.ios=0"},
          {"sweep: {nodes.c.pcie: [gen3x4]}", "3:9: 'nodes' has no 'c'"},
          {"sweep: {seed: []}", "3:15: seed: a swept key needs at least one value"},
          {"sweep: {seed: 1}", "3:15: seed: expected a list, but found '1'"},
          {"sweep: {workload: {ios: [1]}}",
           "3:19: workload: expected a list of values; write a swept key as a path"},
          {"sweep: {name: [x]}", "3:9: 'name' cannot be swept"},
          {"sweep: {workload.ios: [1]}\ncompare: ios",
           "4:10: compare: 'ios' is not a swept key; did you mean 'workload.ios'?"},
      });
  check_assignments(
      iser_sample + "faults: [drop: {}]",
      {
          {"workload.ios", "--set: expected KEY=VALUE"},
          {"workload.oss=1", "--set: unknown key 'oss' in 'workload'; did you mean 'ios'?"},
          {"workload..ios=1", "--set: 'workload..ios' is not a dotted path"},
          {"=1", "--set: '' is not a dotted path"},
          {"workload.kind.x=1", "--set: 'workload.kind' is a single value"},
          {"faults.1.drop.nth=1",
           "--set: 'faults' is a list of 1, numbered from 0, and has no item '1'"},
          {"workload.ios=[1", "--set: bad YAML"},
      });
}

TEST_CASE("a parameter's bad value is told its unit and range") {
  check_assignments(
      iser_sample,
      {
          {"nodes.a.invalidate=1us",
           "'1us' is not a whole number from 1 to 1000000; the unit is cycles"},
          {"nodes.a.clock=0", "from 1 to 10000; the unit is MHz"},
          {"nodes.a.pcie_max_payload=300", "'300' is not a power of two from 128B to 4KiB"},
      });
}

TEST_CASE("a bad use of an SRQ is refused") {
  check_assignments(
      script_sample + "- recv: {qp: p}\nsrqs: {s: {node: a, depth: 8}}",
      {
          {"srqs.s.limit=8", "accepted"},
          {"srqs.s.limit=9", "'9' is not between 0 and 8"},
          {"srqs.s.depth=16384", "'16384' is not between 1 and 16383"},
          {"queue_pairs.p.srq=t", "no SRQ is named 't'"},
          {"queue_pairs.q.srq=s", "'s' is on node 'a', but this queue pair is on 'b'"},
          {"queue_pairs.p.srq=s", "'p' takes its receives from the SRQ 's'"},
          {"script.0.recv.srq=s", "not both"},
          {"script.0.recv={srq: s, region: far}", "'far' is on node 'b'"},
      });
}

TEST_CASE("a bad fault of a card is refused") {
  check_assignments(
      iser_sample,
      {
          {"faults=[port_down: {at: 1ms}]", "needs the key 'node'"},
          {"faults=[device_fatal: {node: a, for: 1ms}]", "unknown key 'for'"},
          {"faults=[fail_request: {node: a, status: success}]", "needs an error status"},
          {"faults=[fail_request: {node: a, queue: rcv}]", "did you mean 'recv'?"},
          {"faults=[fail_verb: {node: a}]", "'fail_verb' is for hcasim exec"},
      });
}

}  // namespace
}  // namespace hcasim::test
