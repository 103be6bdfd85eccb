#include "scenarios/embed/workload/testbed.h"

#include <catch2/catch.hpp>
#include <stdexcept>
#include <systemc>

#include "driver_shim/verbs/device.h"
#include "scenarios/embed/scenario_of.h"
#include "scenarios/engine/system.h"
#include "sim/kernel.h"
#include "tests/scenarios/embed/transfer.h"

namespace hcasim::embed {
namespace {

using Catch::Contains;

// One thread plays both programs.
void send_once(Testbed& testbed) {
  End sender{testbed.open("a"), 5000};
  End receiver{testbed.open("b"), 5000};
  receiver.post_receive();
  testbed.connect(sender.qp, receiver.qp);
  testbed.start_measuring();
  const Time start = sim::now();
  sender.send();
  receiver.await(verbs::WaitMode::poll);
  testbed.record("one_way_us", to_microseconds(sim::now() - start));
  testbed.record("intact", receiver.holds_pattern() ? 1 : 0);
  sender.await(verbs::WaitMode::poll);
}

Results run_on(const Setup& setup, const std::function<void(Testbed&)>& workload) {
  Testbed testbed{setup};
  testbed.spawn("the test", [&] { workload(testbed); });
  return testbed.run();
}

TEST_CASE("a workload moves data on every kind of card") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  const Results results = run_on(pair_of(device), send_once);
  REQUIRE(results.failures == std::vector<std::string>{});
  CHECK(results.metrics.at("intact") == 1);
  CHECK(results.metrics.at("packets") >= 3);
  CHECK(results.metrics.at("retransmits") == 0);
  CHECK(results.notes.size() == (device == "x722" ? 1 : 0));
}

TEST_CASE("settings and faults reach a testbed") {
  const double usual = run_on(pair_of("connectx3"), send_once).metrics.at("one_way_us");
  const Setup slow = pair_of("connectx3").set("nodes.b.pcie_latency", "2us");
  CHECK(run_on(slow, send_once).metrics.at("one_way_us") > usual + 1.8);

  const Setup lossy = pair_of("connectx3").set("faults", "[{drop: {from: a, nth: 1}}]");
  const Results results = run_on(lossy, send_once);
  CHECK(results.metrics.at("retransmits") > 0);
  CHECK(results.metrics.at("intact") == 1);

  const Setup spared = pair_of("connectx3").set("faults", "[{drop: {nth: 1000}}]");
  CHECK_THAT(run_on(spared, send_once).notes.at(0), Contains("never struck"));
}

TEST_CASE("a testbed leaves the user's kernel alone") {
  const sim::Kernel kernel;
  const sc_core::sc_simcontext* const own = sc_core::sc_get_curr_simcontext();
  CHECK(run_on(pair_of("connectx3"), send_once).passed());
  CHECK(sc_core::sc_get_curr_simcontext() == own);
  CHECK(sc_core::sc_get_status() == sc_core::SC_ELABORATION);
  CHECK(sc_core::sc_get_top_level_objects().empty());
}

TEST_CASE("a testbed keeps the time of a system in a kernel of its own") {
  const auto set_up = [](verbs::Context& context) {
    const End end{context, 4096};
    return sim::now();
  };
  Time detached = never;
  run_on(pair_of("connectx3"), [&](Testbed& testbed) { detached = set_up(testbed.open("b")); });

  const scenarios::Scenario scenario = scenario_of(pair_of("connectx3"));
  scenarios::System system{scenario, {}};
  Time in_kernel{};
  system.spawn("the test", [&] {
    in_kernel = set_up(system.node(scenarios::NodeIndex{1}).device().open_context());
  });
  REQUIRE(system.run());
  CHECK(detached == in_kernel);
}

TEST_CASE("a workload that throws or stalls fails with the cause") {
  const auto failure = [](const std::function<void(Testbed&)>& workload) {
    return run_on(pair_of("connectx3"), workload).failures.at(0);
  };
  CHECK(failure([](Testbed&) { throw std::runtime_error{"bad data"}; }) == "the test: bad data");
  CHECK_THAT(failure([](Testbed& testbed) { testbed.open("c"); }), Contains("no node 'c'"));
  CHECK_THAT(failure([](Testbed& testbed) { testbed.open("a").create_cq(4).wait(); }),
             Contains("stalled") && Contains("the test waits for a completion"));
}

TEST_CASE("a service does not keep a run going, and an unmeasured run says so") {
  Testbed testbed{pair_of("connectx3")};
  testbed.spawn_service("a server", [&] { testbed.open("b").create_cq(4).wait(); });
  testbed.spawn("a client", [&] { testbed.record("answer", 42); });
  CHECK_THROWS_WITH(testbed.open("a"), Contains("from a thread"));

  const Results results = testbed.run();
  CHECK(results.passed());
  CHECK(results.metrics == std::map<std::string, double>{{"answer", 42}});
  CHECK_THAT(results.notes.at(0), Contains("start_measuring()"));
  CHECK_THROWS_WITH(testbed.run(), Contains("only once"));
}

TEST_CASE("a setup comes from a scenario file or from code") {
  using Names = std::vector<std::string>;
  Setup setup = Setup::from_file("docs/examples/workload/lossy.yaml");
  CHECK(setup.node_names() == Names{"client", "server"});
  setup.add_node("spare", "connectx3").set("nodes.spare.count", "2");
  CHECK(setup.node_names() == Names{"client", "server", "spare0", "spare1"});
}

TEST_CASE("a bad setup is refused with its cause") {
  CHECK_THROWS_WITH(Setup{}.node_names(), Contains("nodes"));
  CHECK_THROWS_WITH(Setup::from_file("no/such.yaml"), Contains("no/such.yaml"));
  CHECK_THROWS_WITH(pair_of("conectx3").node_names(), Contains("did you mean 'connectx3'"));
  CHECK_THROWS_WITH(pair_of("arbel").add_node("a", "arbel"), Contains("already a node called 'a'"));
  CHECK_THROWS_WITH(pair_of("arbel").set("nodes.a.pcie_latency", "soon").node_names(),
                    Contains("set nodes.a.pcie_latency"));
  const char* const hosted = "[{fail_verb: {node: a, verb: reg_mr, nth: 1, error: enomem}}]";
  CHECK_THROWS_WITH(pair_of("arbel").set("faults", hosted).node_names(), Contains("hcasim exec"));
}

}  // namespace
}  // namespace hcasim::embed
