// Whatever ends a point or a run, nothing half-written or stale is left, and no process.
#include <pty.h>

#include "tests/tools/sweep/sweep_bench.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

const Arguments run_with_capture{"run", "s.yaml", "--out", "out", "--pcap"};

TEST_CASE_METHOD(SweepBench, "a signal leaves only whole files and the journal") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP, SIGKILL);
  const bool to_the_group = signal == SIGINT || signal == SIGHUP;
  write("s.yaml", sends("1, " + endless));
  write("out/results.json", "an earlier run's");
  const pid_t point = start_until(run_with_capture, "out/point-0/wire.pcap");
  kill(to_the_group ? -running : running, signal);
  const Finished run = finish_run();
  CHECK(run.status == -signal);
  CHECK(run.out.empty());
  if (signal != SIGKILL) CHECK_THAT(run.err, Contains("--resume"));
  CHECK(eventually([&] { return is_gone(point); }));
  CHECK(names_in("out") == Names{"journal.hcasim", "point-0", "point-0/wire.pcap"});
}

TEST_CASE_METHOD(SweepBench, "a point that is killed or stuck fails alone, and leaves no capture") {
  const auto [signal, message] = GENERATE(table<int, std::string>(
      {{SIGKILL, "crashed, with signal 9"}, {SIGSTOP, "simulated time stood still for 3 s"}}));
  write("s.yaml", sends("1, " + endless + ", 2"));
  kill(start_until(run_with_capture + Arguments{"--stall-limit", "3s"}, "out/point-0/wire.pcap"),
       signal);
  const Finished run = finish_run();
  CHECK(run.status == 1);
  CHECK_THAT(run.out, Contains(message) && Contains("(1 of 3 points)"));
  CHECK(!has("out/point-1"));
  CHECK(has("out/point-2/wire.pcap"));
}

TEST_CASE_METHOD(SweepBench, "only a timeout ends a point whose time advances", "[slow]") {
  write("s.yaml", sends(endless));
  const Finished run = hcasim({"run", "s.yaml", "--timeout", "2s", "--stall-limit", "1s"});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, Contains("it had not ended after 2 s (see --timeout)"));
}

TEST_CASE_METHOD(SweepBench, "a second run is kept out of a folder that one is writing") {
  write("s.yaml", sends("1, " + endless));
  start_until(run_with_capture, "out/point-0/wire.pcap");
  const Finished second = hcasim(run_with_capture);
  CHECK(second.status == 2);
  CHECK_THAT(second.err, Contains("another hcasim is writing"));
  CHECK(has("out/journal.hcasim"));
  CHECK(has("out/point-0/wire.pcap"));
}

TEST_CASE_METHOD(SweepBench, "no room for a capture ends the run, and names the file") {
  write("s.yaml", sends("1, 300"));
  const Finished run = hcasim_within(16384, run_with_capture + Arguments{"-j1"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Contains("cannot write out/point-1/wire.pcap: File too large"));
  CHECK(names_in("out") == Names{"journal.hcasim", "point-0", "point-0/wire.pcap"});
}

TEST_CASE_METHOD(SweepBench, "an earlier run's files go, and the user's stay") {
  for (const char* name : {"in/a.yaml", "in/b.yaml", "in/deep/c.yaml"}) write(name, sends("1"));
  REQUIRE(hcasim({"run", "in", "--out", "out", "--pcap"}).status == 0);
  write("out/b/notes.txt", "mine");
  write("out/another-run/results.json", "mine");
  write("out/point-3/signals.vcd", "stale");
  write("out/point-3/.timeline.json.hcasim-draft-1-0", "stale");
  write("out/.results.json.hcasim-draft-1-0", "stale");
  REQUIRE(hcasim({"run", "in/a.yaml", "--out", "out"}).status == 0);

  REQUIRE(hcasim({"run", "in/a.yaml", "--out", "fresh"}).status == 0);
  write("fresh/b/notes.txt", "mine");
  write("fresh/another-run/results.json", "mine");
  check_same("out", "fresh");

  REQUIRE(hcasim({"run", "in", "--out", "out"}).status == 0);
  CHECK(!has("out/results.json"));
}

TEST_CASE_METHOD(SweepBench, "names stay text in file names and on the terminal") {
  const std::string colour = "\x1b[31m";
  write("in/results.json.yaml", sends("1") + R"(name: ../../up
description: "\e[31m \x9b")");
  write("in/$(a) \"b\"\n" + colour + ".yaml", sends("1") + "expect: {packets: {max: 0}}");
  const Finished run = hcasim({"run", "in", "--out", "out"});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, Contains("?[31m ?") && !Contains("\x1b") && !Contains("\u009b"));
  CHECK(has("out/results.json_/results.json"));
  CHECK(has("out/$(a) \"b\"\n" + colour + "/results.json"));

  write("bad" + colour + ".yaml", "");
  CHECK_THAT(hcasim({"run", "bad" + colour + ".yaml"}).err, Catch::StartsWith("bad?[31m.yaml"));

  REQUIRE(hcasim({"run", "in/results.json.yaml", "--out", "out"}).status == 0);
  CHECK(!has("out/$(a) \"b\"\n" + colour));
}

TEST_CASE_METHOD(SweepBench, "a terminal gets progress, and is left clean") {
  int master = 0;
  int terminal = 0;
  REQUIRE(openpty(&master, &terminal, nullptr, nullptr, nullptr) == 0);
  write("s.yaml", sends("1, 2"));
  const Finished run = finish(
      start({"sh", "-c", R"(exec "$0" run s.yaml -j1 2>&0)", HCASIM_COMMAND}, ttyname(terminal)));
  close(terminal);
  std::string shown;
  for (char byte = 0; ::read(master, &byte, 1) == 1;) shown += byte;
  close(master);
  CHECK(run.status == 0);
  CHECK_THAT(shown, Contains("\r1 of 2 points done") && Catch::EndsWith("  \r"));
  CHECK_THAT(run.out, !Contains("\r"));
}

TEST_CASE_METHOD(SweepBench, "options for sweeps that make no sense are refused") {
  write("s.yaml", sends("1"));
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"--shard", "3/2"}, "--shard: '3/2' is not I/N"},
      {{"--shard", "1/2", "--sensitivity"}, "--sensitivity cannot go with --shard"},
      {{"--shard", "1/2", "--baseline", "b.yaml"}, "give it to hcasim merge"},
      {{"--timeout", "soon"}, "--timeout: 'soon' is not a time"},
      {{"--trace-window", "1us..2us"}, "needs --vcd or --timeline"},
      {{"--vcd", "--trace-window", "2us"}, "--trace-window: "},
  };
  for (const auto& [options, message] : cases) {
    const Finished run = hcasim(Arguments{"run", "s.yaml", "--out", "out"} + options);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, Contains(message));
    CHECK(!has("out"));
  }
}

TEST_CASE_METHOD(SweepBench, "a trace window that the run never reaches is pointed out") {
  write("s.yaml", sends("1"));
  const Arguments traced{"run", "s.yaml", "--out", "out", "--timeline", "--trace-window"};
  const Finished late = hcasim(traced + Arguments{"500us.."});
  CHECK(late.status == 0);
  CHECK_THAT(late.out, Contains("The traces miss the run: it ended at "));
  CHECK_THAT(hcasim(traced + Arguments{"100ns..1s"}).out,
             Contains("PASSED") && !Contains("miss the"));
}

TEST_CASE_METHOD(SweepBench, "the reports are written though nobody reads standard output") {
  write("s.yaml", sends("1"));
  // The loop ends once the pipe has closed.
  finish(start({"sh", "-c", R"({ (while echo; do :; done); "$0" run s.yaml --out out; } | true)",
                HCASIM_COMMAND}));
  CHECK(has("out/results.json"));
  CHECK(has("out/report.html"));
}

}  // namespace
}  // namespace hcasim::test
