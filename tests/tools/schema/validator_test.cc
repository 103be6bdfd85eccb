#include <algorithm>
#include <catch2/catch.hpp>
#include <cctype>
#include <filesystem>

#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/load/text.h"
#include "tests/tools/schema/sites.h"
#include "tests/tools/schema/validator.h"

// The committed schema, as a real validator applies it.
namespace hcasim::test {
namespace {

using Texts = std::vector<std::string>;

const std::string ab = "nodes: {a: {device: connectx3}, b: {device: connectx3}}\n";
const std::string ab_iser = ab + "workload:\n  kind: iser\n  initiator: a\n  target: b\n";
const std::string ab_script = ab +
                              "queue_pairs: {p: {node: a, peer: q}, q: {node: b, peer: p}}\n"
                              "regions: {near: {node: a, size: 64}, far: {node: b, size: 64}}\n"
                              "script:\n";

void check_both(const Texts& texts, bool accepted) {
  const Texts verdicts = validate(texts);
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const std::string loader = verdict_on(texts[index]);
    CAPTURE(texts[index], loader, verdicts[index]);
    CHECK((loader == "accepted") == accepted);
    CHECK((verdicts[index] == "accepted") == accepted);
  }
}

std::string upper_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

// The default, the ends of the range, and the last word in its longest spelling.
Texts likely_values(const grammar::Key& key) {
  Texts values;
  if (!key.otherwise.empty()) values.push_back(key.otherwise);
  if (key.shape.max) values.push_back(std::to_string(*key.shape.max));
  if (!key.shape.words.empty()) {
    values.push_back(upper_case(std::string{key.shape.prefix} + key.shape.words.back()));
  }
  return values;
}

TEST_CASE("the schema accepts every shipped scenario", "[slow]") {
  Texts texts;
  for (const auto& entry : std::filesystem::directory_iterator{"scenarios"}) {
    if (entry.path().extension() == ".yaml") texts.push_back(scenarios::read_bytes(entry.path()));
  }
  REQUIRE(texts.size() > 20);
  check_both(texts, true);
}

TEST_CASE("the schema accepts each key's default, largest value and last word", "[slow]") {
  Texts texts;
  for (const Site& site : all_sites()) {
    texts.push_back(site.text());
    for (const grammar::Key& key : site.form.keys) {
      for (const std::string& value : likely_values(key)) {
        const std::string text = site.with(key.name, value);
        if (verdict_on(text) == "accepted") texts.push_back(text);
      }
    }
  }
  REQUIRE(texts.size() > 250);
  check_both(texts, true);
}

TEST_CASE("the schema refuses an unknown key, and a missing one, in every form", "[slow]") {
  Texts texts;
  for (const Site& site : all_sites()) {
    texts.push_back(site.with("zzzzzz", "1"));
    for (const grammar::Key& key : site.form.keys) {
      if (key.needed) texts.push_back(site.without(key.name));
    }
  }
  check_both(texts, false);
}

TEST_CASE("the schema accepts all the ways in which the loader lets a scenario be written",
          "[slow]") {
  Texts texts{
      "nodes: {1: {device: ConnectX3, pcie: GEN2x8, count: 0x2}, rack.b: {device: tavor}}",
      "nodes: {a: &card {device: arbel, clock: 200}, b: {<<: *card, clock: 1e2}}",
      "nodes: {a: &x {device: arbel}, b: &y {<<: *x, clock: 9}, c: {<<: [*y, *x]}}",
      ab + "fabric:\nfaults:\n",
      ab + "fabric: {mtu: 4k, link: QDR, port_buffer: 0x4000}\nfaults: [drop: , link_down: {}]",
      ab + "faults: [fail_verb: {node: a, verb: IBV_REG_MR, error: EIO}, loss: {rate: '1e-3'}]",
      ab + "workload: {kind: Traffic, from: [a], to: b, inline: 'No'}",
      ab_iser + "name: 2024\ndescription:\ncompare:\nexpect:\nexpect_findings:\nsweep:\n",
      ab_iser + "expect: {iops: {min: 1_000, max: 1e9}, packets: {min: '-1'}}",
      ab_script + "  - expect_send: {qp: p, status: [IBV_WC_SUCCESS, Rem_Access_Err]}",
      ab_script + "  - rdma_read: {qp: p, region: {name: near}, remote: {name: far, tag: 0xff}}",
      ab_script + "  - expect_recv: {qp: p, invalidated: none}",
      ab_script + "  - &step {send: {qp: p}}\n  - chain: {steps: [*step, {<<: *step}]}",
      ab_script + "  - measure: {name: a b, steps: [wait: 0]}\nexpect: {a b_p99_us: {max: 1}}",
      // What only a sweep supplies.
      ab + "workload: {initiator: a, target: b}\nsweep: {workload.kind: [iser]}",
      ab + "workload: {kind: perftest, client: a, server: b}\nsweep: {workload.test: [read_bw]}",
      ab + "sweep: {workload: [{kind: iser, initiator: a}], workload.target: [b]}",
      ab_iser +
          "  io_size:\n  operation:\nsweep: {workload.io_size: [4k], workload.operation: [READ]}",
      ab + "workload: {kind: traffic, from: [a], to: b}\nsweep: {workload.from.0: [a]}",
      "script: [wait: 0]\nsweep: {nodes: [{a: {device: x722}}]}",
      "nodes: {a: {}, b: }\nscript: [wait: 0]\nsweep: {nodes.a.device: [x722], nodes.b: [{device: "
      "x722}]}",
      ab_iser + "faults: [loss: ]\nsweep: {faults.0.loss.rate: [0, 0.1], expect.iops.min: [1]}",
      ab_script + "  - repeat: {steps: [wait: ]}\n" +
          "sweep: {script.0.repeat.count: [1], script.0.repeat.steps.0.wait: [1us]}",
  };
  for (const char* size : {"4096", "4k", "4 KiB", "0.5MiB", "0x1000", "'0X10_00'", "4_096",
                           "4096.0", "4.096e3", "+4KB", "' 512 bytes '", ".5k", "4\u00a0Ki"}) {
    texts.push_back(ab_iser + "  io_size: " + size);
  }
  for (const char* time : {"0", "0.0", "'0'", "0e0", "250ns", "1.5 US", "2\u00b5s", "2\u03bcs",
                           "1e3ps", "1_000ms", "1s"}) {
    texts.push_back(ab_iser + "  target_service_time: " + time);
  }
  for (const char* flag : {"true", "FALSE", "yes", "'Off'", "oN"}) {
    texts.push_back(ab_iser + "  always_register: " + flag);
  }
  check_both(texts, true);
}

TEST_CASE("the schema and the loader both refuse the usual mistakes", "[slow]") {
  check_both(
      {
          "nodes: {}",
          "nodes: [a, b]",
          "nodes: {a: connectx3}",
          "nodes: {a: {device: arbel, count: 0}}",
          "nodes: {a: {device: arbel, pcie: gen3x3}}",
          "nodes: {a: {device: arbel, pcie_max_payload: 200}}",
          "nodes: {a: {device: arbel, clock: 1GHz}}",
          "nodes: {a: {device: arbel, pcie_latency: 200}}",
          "nodes: {a: &x {device: arbel}, b: {<<: *x, clok: 9}}",
          ab + "fabric: {mtu: 1500}",
          ab + "faults: {drop: {}}",
          ab + "faults: [{drop: {}, nth: 1}]",
          ab + "faults: [lose: {}]",
          ab + "faults: [loss: {rate: 5}]",
          ab + "faults: [loss: {rate: 5%}]",
          ab + "faults: [fail_request: {node: a, status: success}]",
          ab + "workload: {kind: nfs}",
          ab + "workload: {kind: ISER, initiator: a, target: b, tx_depth: 1}",
          ab_iser + "  io_size: 4 kilobytes",
          ab_iser + "  queue_depth: 513",
          ab_iser + "  queue_depth: 1.5",
          ab_iser + "  queue_depth: [1, 2]",
          ab_iser + "  target_service_time: -1us",
          ab_iser + "  always_register: 1",
          ab_iser + "  invalidation: local",
          ab_iser + "script: [wait: 0]",
          ab_iser + "windows: {}",
          ab_iser + "expect: {iosp: {min: 1}}",
          ab_iser + "expect: {iops: 1}",
          ab_iser + "expect_findings: [no-such-rule]",
          ab_iser + "sweep: {workload.io_sise: [4k]}",
          ab_iser + "sweep: {workload.io_size: 4k}",
          ab_iser + "sweep: {workload.io_size: []}",
          ab_iser + "sweep: {workload.invalidation: [remote, local]}",
          ab_iser + "sweep: {nodes.a.pcie: [gen3]}",
          ab_iser + "sweep: {name: [x]}",
          ab + "workload: {kind: iser, initiator: a}\nsweep: {workload.ios: [1]}",
          ab_script,
          ab_script + "  - wait: 10",
          ab_script + "  - wait:",
          ab_script + "  - send: {qp: }",
          ab_script + "  - chain: {steps: [recv: {qp: p}]}",
          ab_script + "  - repeat: {count: 2, steps: [send: {}]}",
          ab_script + "  - expect_send: {qp: p, status: [success, IBV_WC_BAD]}",
      },
      false);
}

TEST_CASE("the schema knows preset files, and scenarios that name them", "[slow]") {
  const std::string head = "hcasim_preset: 1\nbase: Arbel\n";
  const std::vector<std::pair<std::string, bool>> presets{
      {head + "parameters:\n", true},
      {head + "parameters: {clock: 200, pcie: {value: gen1x4, origin: fitted, basis: a test}}",
       true},
      {head + "parameters: {clock: {value: 9, range: [1, 10]}}\nresiduals: [1]\nmeasured_on: x",
       true},
      {head, false},
      {head + "parameters: {clok: 200}", false},
      {head + "parameters: {clock: {value: fast}}", false},
      {head + "parameters: {clock: {value: 9, source: x}}", false},
      {"hcasim_preset: 2\nbase: arbel\nparameters:\n", false}};
  Texts texts;
  for (const auto& [text, is_good] : presets) texts.push_back(text);
  texts.emplace_back("nodes: {a: {device: ../cards/ours.yaml}, b: {device: ours}}");
  const Texts verdicts = validate(texts);
  CHECK(verdicts.back() == "accepted");
  for (std::size_t index = 0; index < presets.size(); ++index) {
    CAPTURE(texts[index], verdicts[index]);
    CHECK((verdicts[index] == "accepted") == presets[index].second);
    if (presets[index].second) {
      CHECK_NOTHROW(scenarios::parse_preset(texts[index], "p.yaml"));
    } else {
      CHECK_THROWS_AS(scenarios::parse_preset(texts[index], "p.yaml"), scenarios::LoadError);
    }
  }
}

}  // namespace
}  // namespace hcasim::test
