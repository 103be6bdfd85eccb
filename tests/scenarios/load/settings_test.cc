#include <catch2/catch.hpp>

#include "tests/scenarios/load/samples.h"

namespace hcasim::test {
namespace {

using namespace scenarios;
using namespace std::chrono_literals;

IserSettings iser_at(const Study& study, std::size_t index = 0) {
  return std::get<IserSettings>(study.point(index).workload);
}

PerftestSettings perftest_of(const std::string& settings) {
  const std::string workload = "workload: {kind: perftest, client: a, server: b, " + settings + "}";
  return std::get<PerftestSettings>(study_of(two_nodes + workload).point(0).workload);
}

Script script_of(const std::string& steps) {
  return std::get<Script>(study_of(script_sample + steps).point(0).workload);
}

template <typename Operation>
Operation operation_of(const std::string& step) {
  const Post post = std::get<Post>(script_of(step).steps.at(0).action);
  return std::get<Operation>(post.requests.at(0).operation);
}

TEST_CASE("a short scenario takes the defaults") {
  const Scenario scenario = study_of(iser_sample).point(0);
  CHECK(scenario.name == "s");
  CHECK(scenario.fabric.link == fabric::LinkKind::fdr);
  CHECK(scenario.fabric.topology == fabric::Topology::single_switch);
  CHECK(scenario.fabric.mtu == 2048);
  CHECK(scenario.nodes.at(1).name == "b");
  CHECK(scenario.nodes.at(1).config.card.clock_mhz == 427);
}

TEST_CASE("a parameter set on one node leaves the others alone") {
  const Scenario scenario =
      study_of(iser_sample,
               {"nodes.a.pcie=Gen2x4", "nodes.a.device=ConnectX3", "fabric.switch_latency=1.5 us"})
          .point(0);
  CHECK(scenario.nodes[0].config.pcie.lanes == 4);
  CHECK(scenario.nodes[1].config.pcie.lanes == 8);
  CHECK(scenario.fabric.switch_latency == 1500ns);
}

TEST_CASE("a size may be typed in any of the usual ways") {
  for (const std::string size : {"4096", "4k", "4K", "4 KiB", "4kb", "0x1000", "'4096'", "4_096"}) {
    CHECK(iser_at(study_of(iser_sample, {"workload.io_size=" + size})).io_size == 4096);
  }
}

TEST_CASE("faults are resolved to addresses") {
  const auto faults = study_of(iser_sample + R"(faults:
  - delay: {from: b, packet: ACK, nth: 3, by: 2us}
  - loss: {rate: 0.25, to: a}
  - corrupt: {rate: 1e-3}
  - link_down: {node: a, at: 1ms}
)")
                          .point(0)
                          .faults;
  const auto delay = std::get<fabric::NthPacketFault>(faults.at(0));
  CHECK(delay.filter.from == fabric::Lid{2});
  CHECK(delay.filter.kind == fabric::PacketKind::ack);
  CHECK(delay.nth == 3);
  CHECK(delay.delay == 2us);
  CHECK(std::get<fabric::RandomFault>(faults.at(1)).rate == 0.25);
  CHECK(std::get<fabric::RandomFault>(faults.at(2)).mishap == fabric::Mishap::corrupt);
  CHECK(std::get<fabric::LinkDownFault>(faults.at(3)).at == 1ms);
  CHECK(std::get<fabric::LinkDownFault>(faults.at(3)).duration == never);
}

TEST_CASE("perftest has the defaults of its test") {
  CHECK(perftest_of("test: write_lat").size == 2);
  CHECK(perftest_of("test: write_lat").inline_size == 220);
  CHECK(perftest_of("test: atomic_lat").size == 8);
  CHECK(perftest_of("test: write_bw").size == 65536);
  CHECK(perftest_of("test: write_bw").iterations == 5000);
  CHECK(perftest_of("test: write_bw").cq_moderation == 1);
  CHECK(perftest_of("test: read_bw, size: 64").cq_moderation == 100);
  CHECK(perftest_of("test: read_bw, size: 64, tx_depth: 16").cq_moderation == 16);
  CHECK(perftest_of("test: send_bw, post_list: 8").cq_moderation == 8);
}

TEST_CASE("steps take their defaults from the objects") {
  CHECK(operation_of<Send>("- send: {qp: p, region: near, offset: 96}").local->length == 4000U);
  CHECK(!operation_of<Send>("- send: {qp: p, region: fast}").local->length);
  CHECK(!operation_of<Send>("- send: {qp: p}").local);
  CHECK(operation_of<Send>("- send: {qp: p, region: near, length: 1MiB}").local->length == MiB);
  CHECK(operation_of<Send>("- send: {qp: q, invalidate: {name: win, tag: 7}}").invalidate->tag ==
        7);
  CHECK(operation_of<FetchAdd>("- fetch_add: {qp: p, region: near, remote: far, add: 1}")
            .local.length == 8U);
  CHECK(operation_of<BindWindow>("- bind_mw: {qp: p, window: win, region: near}").access ==
        (hca::Access::remote_read | hca::Access::remote_write));
}

TEST_CASE("a script keeps its structure and its places") {
  const Script script = script_of(R"(- chain:
    steps:
      - send: {qp: p, region: near, length: 100, inline: yes, signaled: false}
      - local_inv: {qp: p, key: win, fence: true}
- expect_recv: {qp: q, status: [IBV_WC_SUCCESS, Wr_Flush_Err], invalidated: none}
)");
  const auto& chain = std::get<Post>(script.steps.at(0).action);
  CHECK(!chain.requests.at(0).signaled);
  CHECK(chain.requests.at(1).fence);
  CHECK(to_string(chain.requests.at(1).location) == "s.yaml:10:9");
  CHECK(script.queue_pairs.at(0).max_inline == 100);
  const auto& expected = std::get<ExpectCompletion>(script.steps.at(1).action);
  CHECK(expected.statuses == std::vector{hca::Status::success, hca::Status::wr_flush_err});
  CHECK(!expected.invalidated.value().key);
}

TEST_CASE("a node's objects share a protection domain unless they name one") {
  const Study study =
      study_of(script_sample + "- wait: 0", {"windows.win.pd=x", "regions.far.pd=x"});
  const Script script = std::get<Script>(study.point(0).workload);
  CHECK(script.regions[0].pd == script.queue_pairs[0].pd);
  CHECK(script.windows[0].pd != script.queue_pairs[0].pd);
  CHECK(script.windows[0].pd != script.regions[1].pd);
  CHECK(script.pds.size() == 4);
}

const std::string swept_sample = iser_sample + R"(sweep:
  workload.io_size: [4KiB, 64KiB]
  workload.queue_depth: [1, 8, 32]
compare: workload.queue_depth
)";

TEST_CASE("the last swept key varies fastest") {
  const Study study = study_of(swept_sample);
  REQUIRE(study.size() == 6);
  CHECK(study.compared_axis() == 1U);
  CHECK(study.describe(1) == "workload.io_size=4KiB, workload.queue_depth=8");
  CHECK(iser_at(study, 3).io_size == 65536);
  CHECK(iser_at(study, 3).queue_depth == 1);
}

TEST_CASE("an override pins a swept key, or changes the sweep") {
  const Study pinned = study_of(swept_sample, {"workload.io_size=512"});
  CHECK(pinned.size() == 3);
  CHECK(pinned.describe(2) == "workload.io_size=512, workload.queue_depth=32");
  CHECK(study_of(swept_sample, {"sweep.workload.io_size=[1k, 2k, 3k]"}).size() == 9);
  CHECK(study_of(swept_sample, {"sweep.seed=[1, 2]"}).point(1).seed == 2);
  CHECK(study_of(swept_sample, {"sweep=", "compare="}).size() == 1);
}

TEST_CASE("an override reaches inside a swept value and through a name with dots") {
  const Study study =
      study_of(iser_sample + "sweep: {fabric: [{link: sdr}, {link: qdr}]}", {"fabric.mtu=256"});
  CHECK(study.point(1).fabric.link == fabric::LinkKind::qdr);
  CHECK(study.point(1).fabric.mtu == 256);
  const Study dotted =
      study_of("nodes: {r1.a: {device: connectx3}}\nscript: [wait: 0]", {"nodes.r1.a.clock=100"});
  CHECK(dotted.point(0).nodes[0].config.card.clock_mhz == 100);
}

TEST_CASE("aliases and merge keys share settings, and an override changes only one copy") {
  const Study study = study_of(R"(nodes:
  a: &card {device: connectx3, clock: 100, bind: 7}
  b: *card
  c: {clock: 200, <<: [*card, {bind: 9, invalidate: 5}]}
script: [wait: 0]
)",
                               {"nodes.a.clock=300"});
  const auto nodes = study.point(0).nodes;
  CHECK(nodes.at(0).config.card.clock_mhz == 300);
  CHECK(nodes.at(1).config.card.clock_mhz == 100);
  CHECK(nodes.at(2).config.card.clock_mhz == 200);
  CHECK(nodes.at(2).config.card.bind == Cycles{7});
  CHECK(nodes.at(2).config.card.invalidate == Cycles{5});
}

}  // namespace
}  // namespace hcasim::test
