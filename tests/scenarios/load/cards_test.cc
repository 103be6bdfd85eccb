#include <catch2/catch.hpp>

#include "tests/scenarios/load/samples.h"

// What the loader makes of the differences between cards.
namespace hcasim::test {
namespace {

using Catch::Contains;

std::string pair_of(const std::string& a, const std::string& b) {
  return "nodes: {a: {device: " + a + "}, b: {device: " + b + "}}\n";
}

std::string iser_between(const std::string& a, const std::string& b) {
  return pair_of(a, b) + "workload: {kind: iser, initiator: a, target: b}\n";
}

std::string script_between(const std::string& a, const std::string& b, const std::string& step) {
  return pair_of(a, b) +
         "queue_pairs: {p: {node: a, peer: q}, q: {node: b, peer: p}}\n"
         "regions: {near: {node: a, size: 4KiB}, far: {node: b, size: 4KiB}}\n"
         "script:\n- " +
         step + "\n";
}

TEST_CASE("the default link is the fastest that all cards have") {
  using enum fabric::LinkKind;
  const auto [a, b, link] = GENERATE(table<std::string, std::string, fabric::LinkKind>({
      {"tavor", "tavor", sdr},
      {"arbel", "arbel", ddr},
      {"connectx3", "arbel", ddr},
      {"tavor", "connectx3", sdr},
      {"X722", "x722", ethernet_10g},
  }));
  CHECK(study_of(iser_between(a, b)).point(0).fabric.link == link);
}

TEST_CASE("cards that cannot share a link are named, with the links that each has") {
  const std::string message =
      "the tavor of node 'a' (sdr) and the x722 of node 'b' (10gbe) cannot share a link";
  CHECK_THAT(refusal_of(iser_between("tavor", "x722")), Contains(message));
  CHECK_THAT(refusal_of(iser_between("tavor", "x722"), {"fabric.link=10gbe"}), Contains(message));
  CHECK_THAT(refusal_of(iser_between("connectx3", "arbel"), {"fabric.link=fdr"}),
             Contains("the arbel of node 'b' does not support fdr links; it has sdr, ddr"));
}

TEST_CASE("the path MTU limits InfiniHost, and is unused on Ethernet") {
  CHECK_THAT(refusal_of(iser_between("arbel", "arbel"), {"fabric.mtu=4096"}),
             Contains("does not support an MTU of 4096"));
  CHECK(refusal_of(iser_between("x722", "x722"), {"fabric.mtu=4096"}) == "accepted");
}

TEST_CASE("iSER registers in the first way that the initiator's card has") {
  using scenarios::Registration;
  const auto [device, registration] = GENERATE(table<std::string, Registration>({
      {"connectx3", Registration::fast_reg},
      {"x722", Registration::fast_reg},
      {"tavor", Registration::fmr},
      {"arbel", Registration::fmr},
  }));
  const scenarios::Scenario scenario = study_of(iser_between(device, device)).point(0);
  CHECK(std::get<scenarios::IserSettings>(scenario.workload).initiators.at(0).registration ==
        registration);
}

TEST_CASE("a setting that a card lacks is refused") {
  const auto [device, setting, feature] = GENERATE(table<std::string, std::string, std::string>({
      {"tavor", "workload.registration=fast_reg", "fast registration"},
      {"arbel", "workload.registration=window", "windows"},
      {"connectx3", "workload.registration=fmr", "FMR"},
      {"x722", "workload.registration=fmr", "FMR"},
      {"arbel", "nodes.a.memory_extensions=true", "the memory management extensions"},
      {"arbel", "nodes.a.receive_linking=late", "late linking"},
      {"connectx3", "nodes.a.tcp_window=64KiB", "the parameter tcp_window"},
      {"arbel", "nodes.a.table_memory=24", "the parameter table_memory"},
      {"tavor", "nodes.a.invalidate=100", "the parameter invalidate"},
      {"x722", "nodes.a.strong_ordering=transmitted", "the parameter strong_ordering"},
      {"x722", "faults=[fail_request: {node: a, status: rnr_retry_exc_err}]",
       "the status rnr_retry"},
      {"x722", "faults=[fail_request: {node: a, status: bad_resp_err}]", "the status bad_resp_err"},
      {"x722", "faults=[fail_request: {node: a, status: rem_abort_err}]",
       "the status rem_abort_err"},
      {"connectx3", "workload.sink_invalidation=local_inv", "sink_invalidation"},
      {"x722", "workload={kind: perftest, test: atomic_lat, client: a, server: b}", "atomics"},
  }));
  CHECK_THAT(refusal_of(iser_between(device, device), {setting}),
             Contains("the " + device + " of node") && Contains("does not support " + feature));
}

TEST_CASE("a step that a card lacks is refused") {
  const std::string read = "rdma_read: {qp: p, region: near, remote: far, invalidate_sink: true}";
  const auto [device, step, feature] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"tavor", "local_inv: {qp: p, key: near}", "local invalidation"},
      {"arbel", "send: {qp: p, invalidate: far}", "send-with-invalidate"},
      {"arbel", "fast_reg: {qp: p, fast_region: near, region: near}", "fast registration"},
      {"tavor", "bind_mw: {qp: p, window: near, region: near}", "windows"},
      {"arbel", read, "read-with-invalidate"},
      {"x722", "fetch_add: {qp: p, region: near, remote: far, add: 1}", "atomics"},
      {"x722", "send: {qp: p, immediate: 1}", "immediate data"},
      {"x722", "rdma_write: {qp: p, remote: far, immediate: 1}", "immediate data"},
  }));
  CHECK_THAT(refusal_of(script_between(device, device, step)),
             Contains("the " + device + " of node 'a' does not support " + feature));
}

TEST_CASE("an object that a card lacks is refused") {
  const auto [device, object, feature] = GENERATE(table<std::string, std::string, std::string>({
      {"tavor", "fast_regions={f: {node: a}}", "fast registration"},
      {"arbel", "windows={w: {node: a, type: 1}}", "windows"},
      {"x722", "queue_pairs={p: {node: a, peer: p}}",
       "a QP that is its own peer: an iWARP connection joins two"},
      {"x722", "srqs={s: {node: a}}", "shared receive queues"},
  }));
  CHECK_THAT(refusal_of(script_between(device, device, "wait: 1us"), {object}),
             Catch::EndsWith("the " + device + " of node 'a' does not support " + feature));
}

TEST_CASE("a key on an InfiniHost cannot be named for remote invalidation") {
  CHECK_THAT(refusal_of(script_between("connectx3", "arbel", "send: {qp: p, invalidate: far}")),
             Contains("the arbel of node 'b' does not support send-with-invalidate"));
}

TEST_CASE("a card takes the parameters and statuses that it has") {
  CHECK(refusal_of(iser_between("x722", "x722"),
                   {"nodes.a.tcp_window=64KiB", "nodes.a.invalidate=50",
                    "faults=[fail_request: {node: a, status: retry_exc_err}, "
                    "fail_request: {node: b, status: general_err}]"}) == "accepted");
  CHECK(refusal_of(iser_between("tavor", "tavor"), {"nodes.a.table_memory=30"}) == "accepted");
}

}  // namespace
}  // namespace hcasim::test
