#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "tests/scenarios/load/samples.h"
#include "tests/tools/workspace.h"
#include "tools/pool/progress.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using nlohmann::json;
using Arguments = std::vector<std::string>;

const std::string one_send = script_sample + R"(- recv: {qp: q, region: far}
- send: {qp: p, region: near, length: 64}
- expect_send: {qp: p}
- expect_recv: {qp: q, length: 64}
)";

const std::string short_comparison = two_nodes + R"(workload:
  {kind: iser, initiator: a, target: b, operation: mixed, io_size: 16KiB, queue_depth: 4, ios: 12}
sweep:
  workload.invalidation: [local_awaited, remote]
compare: workload.invalidation
)";

TEST_CASE_METHOD(Workspace, "help and version go to standard output") {
  CHECK_THAT(hcasim({"--version"}).out, StartsWith("hcasim 0."));
  const Finished help = hcasim({"run", "--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, Contains("--every-cycle"));
  CHECK(help.err.empty());
}

TEST_CASE_METHOD(Workspace, "bad usage has status 2 and says why on standard error") {
  write("s.yaml", one_send);
  write("empty/notes.txt", "");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{}, "Usage"},
      {{"rnu"}, "did you mean 'run'?"},
      {{"s.yaml"}, "put 'run' before it"},
      {{"run"}, "scenario is required"},
      {{"run", "s.yaml", "--fast"}, "--fast"},
      {{"run", "s.yaml", "--pcap"}, "--pcap requires --out"},
      {{"run", "s.yaml", "--jobs", "0"}, "--jobs: '0' is not from 1 to"},
      {{"run", "s.yaml", "--seed", "-1"}, "--seed: seed: '-1' is not a whole number"},
      {{"run", "--set", "sed=1", "s.yaml"}, "--set 'sed=1': unknown key 'sed'"},
      {{"run", "s.yaml", "--out", "s.yaml/out"}, "cannot write to s.yaml/out"},
      {{"run", "s.yaml", "--out", ""}, "--out needs"},
      {{"run", "missing.yaml"}, "missing.yaml: cannot read"},
      {{"run", "empty"}, "no .yaml file is beneath empty"},
      {{"exec"}, "exec needs a program"},
      {{"exec", "true"}, "the program goes after --"},
      {{"exec", "--fast", "--", "true"}, "exec has no option '--fast'"},
      {{"exec", "--pcap", "--", "true"}, "--pcap requires --out"},
      {{"exec", "--server", "", "--", "true"}, "--server needs a command"},
      {{"exec", "--device", "conectx3", "--", "true"}, "did you mean 'connectx3'?"},
      {{"exec", "--device", "connectx3", "--scenario", "s.yaml", "--", "true"}, "excludes"},
      {{"exec", "--scenario", "missing.yaml", "--", "true"}, "missing.yaml: cannot read"},
      {{"exec", "--scenario", "empty/notes.txt", "--", "true"}, "needs the key 'nodes'"},
      {{"devices", "conectx3"}, "did you mean 'connectx3'?"},
  };
  for (const auto& [arguments, message] : cases) {
    INFO(message);
    const Finished run = hcasim(arguments);
    CHECK(run.status == 2);
    CHECK(run.out.empty());
    CHECK_THAT(run.err, Contains(message));
  }
}

TEST_CASE_METHOD(Workspace, "one bad point stops every file before anything is simulated") {
  write("all/a.yaml", one_send);
  write("all/b.yaml", one_send + "sweep: {fabric.mtu: [256, 300]}");
  write("all/c.yaml", "");
  const Finished run = hcasim({"run", "all", "--out", "out"});
  CHECK(run.status == 2);
  CHECK(run.out.empty());
  CHECK_THAT(run.err, StartsWith("all/b.yaml:11:27: mtu:") && Contains("all/c.yaml:1:1:"));
  CHECK(!has("out"));
}

TEST_CASE_METHOD(Workspace, "devices gives each parameter's origin") {
  const Finished run = hcasim({"devices", "ConnectX3"});
  CHECK(run.status == 0);
  CHECK_THAT(run.out, Catch::Matches(R"([^]*\n  clock +427  MHz +published\n[^]*)"));
  CHECK_THAT(run.out,
             Catch::Matches(R"([^]*\n  invalidate +\d+  cycles +assumed +\d+ to \d+\n[^]*)"));
  CHECK_THAT(run.out, Contains("switch_latency") && Contains("Allowed: 1 to 1000000."));
  CHECK_THAT(run.out, Catch::Matches(R"([^]*\n  pcie_max_payload +256  bytes [^]*)"));
}

TEST_CASE_METHOD(Workspace, "a failed expectation has status 1 and fails only its point") {
  write("s.yaml", one_send + "sweep: {script.3.expect_recv.length: [64, 65]}");
  const Finished run = hcasim({"run", path("s.yaml"), "--out", "out"});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, Contains("s.yaml:10:3") && Contains("(1 of 2 points)"));

  const json results = json::parse(read("out/results.json"));
  CHECK(results["passed"] == false);
  CHECK(results["points"][0]["passed"] == true);
  CHECK(results["points"][0]["metrics"]["packets"] == 2);
  CHECK_THAT(results["points"][1]["failures"][0], StartsWith("s.yaml:10:3"));
}

TEST_CASE_METHOD(Workspace, "each of several scenarios gets a folder of its own") {
  for (const char* name : {"in/s.yaml", "in/s.yml", "in/more/s.yaml"}) write(name, one_send);
  write("in/.hidden/bad.yaml", "");
  const Finished run = hcasim({"run", "in", "--out", "out", "--pcap"});
  CHECK(run.status == 0);
  CHECK(run.err.empty());
  CHECK_THAT(run.out, Catch::EndsWith("All 3 scenarios passed.\n"));
  for (const std::string folder : {"out/s", "out/s-2", "out/more/s"}) {
    CHECK(has(folder + "/results.json"));
    CHECK(has(folder + "/point-0/wire.pcap"));
  }
}

TEST_CASE_METHOD(Workspace, "runs repeat to the byte with any jobs and on every cycle", "[slow]") {
  const std::string lossy = one_send + R"(faults: [drop: {packet: ack}]
sweep: {queue_pairs.p.timeout: [3, 4]}
)";
  const std::string streaming = two_nodes + R"(workload:
  {kind: perftest, client: a, server: b, size: 8KiB, iterations: 40}
sweep: {workload.test: [send_bw, read_bw]}
)";
  write("s.yaml", GENERATE_COPY(lossy, streaming, short_comparison));
  const Finished first = hcasim({"run", "s.yaml", "--pcap", "--out", "first", "--jobs=2"});
  REQUIRE(first.status == 0);
  for (const std::string option : {"--jobs=1", "--every-cycle"}) {
    INFO(option);
    CHECK(hcasim({"run", "s.yaml", "--pcap", "--out", "again", option}).out == first.out);
    CHECK(read("again/results.json") == read("first/results.json"));
    for (const std::string capture : {"/point-0/wire.pcap", "/point-1/wire.pcap"}) {
      CHECK((read("again" + capture) == read("first" + capture)));
    }
  }
}

TEST_CASE_METHOD(Workspace, "the seed decides what is random", "[slow]") {
  write("s.yaml", short_comparison + "seed: 5");
  REQUIRE(hcasim({"run", "s.yaml", "--out", "file"}).status == 0);
  REQUIRE(hcasim({"run", "s.yaml", "--out", "same", "--seed", "5"}).status == 0);
  REQUIRE(hcasim({"run", "s.yaml", "--out", "other", "--seed", "6"}).status == 0);
  CHECK(read("same/results.json") == read("file/results.json"));
  CHECK(read("other/results.json") != read("file/results.json"));
}

TEST_CASE_METHOD(Workspace, "an earlier run's captures go, and nothing else does") {
  write("s.yaml", one_send + "sweep: {seed: [1, 2, 3]}");
  REQUIRE(hcasim({"run", "s.yaml", "--out", "out", "--pcap"}).status == 0);
  write("out/point-2/notes.txt", "mine");
  write("out/point-kept/wire.pcap", "mine");
  REQUIRE(hcasim({"run", "s.yaml", "--out", "out", "--pcap", "--seed", "1"}).status == 0);
  CHECK(has("out/point-0/wire.pcap"));
  CHECK(!has("out/point-1"));
  CHECK(!has("out/point-2/wire.pcap"));
  CHECK(read("out/point-2/notes.txt") == "mine");
  CHECK(read("out/point-kept/wire.pcap") == "mine");
}

TEST_CASE("progress shows simulated time, in place on a terminal and seldom in a log") {
  using namespace std::chrono_literals;
  using tools::Progress;
  Progress terminal{1, Progress::Audience::terminal};
  const auto report = terminal.odometer();
  report(2ms);
  report(5ms);
  CHECK(terminal.update(3s) == "\r0 of 1 points done, 5 ms simulated in 3 s");
  CHECK(terminal.erase() == '\r' + std::string(41, ' ') + '\r');

  Progress log{2, Progress::Audience::log};
  log.count_point();
  CHECK(log.update(29s).empty());
  CHECK(log.update(30s) == "1 of 2 points done, 0 ms simulated in 30 s, about 30 s left\n");
  CHECK(log.update(31s).empty());
  CHECK(log.erase().empty());
}

}  // namespace
}  // namespace hcasim::test
