#include "tests/tools/sweep/sweep_bench.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

// A run of two scenarios that has stopped in its fourth point, for lack of room for the capture.
struct StoppedRun : SweepBench {
  StoppedRun() {
    write("in/card.yaml", "hcasim_preset: 1\nbase: connectx3\nparameters: {cpu_poll: 50ns}\n");
    write("in/a.yaml", sends("1") + "expect: {packets: {max: 0}}\n");
    write("in/b.yaml", sends("1, 2, 150, 3"));
    REQUIRE(hcasim_within(room, run + Arguments{"--out", "out", "-j1"}).status == 2);
  }

  Finished resume(const Arguments& more = {}) const {
    return hcasim(run + Arguments{"--out", "out", "--resume"} + more);
  }

  static constexpr std::size_t room = 24000;
  const Arguments run{"run", "in", "--pcap", "--set", "nodes.a.device=in/card.yaml"};
};

TEST_CASE_METHOD(StoppedRun, "a resumed run ends as one that never stopped") {
  const std::string journal = read("out/journal.hcasim");
  std::string done = "3 of 5";
  SECTION("as it was left") {}
  SECTION("with a torn last record") {
    write("out/journal.hcasim", journal.substr(0, journal.size() - 7));
    done = "2 of 5";
  }
  SECTION("with a capture cut off") {
    write("out/b/point-0/wire.pcap", "short");
    done = "2 of 5";
  }
  const Finished resumed = resume();
  const Finished whole = hcasim(run + Arguments{"--out", "whole"});
  CHECK_THAT(resumed.err, Contains("resuming, with " + done + " points done"));
  CHECK(resumed.status == 1);
  CHECK(resumed.out == whole.out);
  check_same("out", "whole");
}

TEST_CASE_METHOD(SweepBench, "a finished run, or a merged one, is resumed with nothing to do") {
  write("s.yaml", sends("1, 2"));
  const Finished whole = hcasim({"run", "s.yaml", "--out", "whole"});
  if (GENERATE(false, true)) {
    REQUIRE(hcasim({"run", "s.yaml", "--out", "part", "--shard", "1/1"}).status == 0);
    REQUIRE(hcasim({"merge", "part", "--out", "out"}).status == 0);
  } else {
    REQUIRE(hcasim({"run", path("s.yaml"), "--out", "out"}).status == 0);
  }
  const Finished again = hcasim({"run", "s.yaml", "--out", "out", "--resume"});
  CHECK_THAT(again.err, Contains("resuming, with 2 of 2 points done"));
  CHECK(again.out == whole.out);
  check_same("out", "whole");
}

TEST_CASE_METHOD(StoppedRun, "points that are done are not simulated again") {
  const std::string marked(read("out/b/point-0/wire.pcap").size(), 'x');
  write("out/b/point-0/wire.pcap", marked);
  const Finished resumed = hcasim({"run", "./in", "--pcap", "--set", "nodes.a.device=in/card.yaml",
                                   "--out", "out", "--resume"});
  CHECK(read("out/b/point-0/wire.pcap") == marked);
  CHECK_THAT(resumed.out, Contains("\n./in/a.yaml:15:"));
}

TEST_CASE_METHOD(StoppedRun, "nothing is reused once something has changed", "[slow]") {
  Arguments more;
  std::string what;
  SECTION("a scenario") {
    write("in/b.yaml", sends("4, 5"));
    what = "the scenario in/b.yaml";
  }
  SECTION("a preset") {
    write("in/card.yaml", "hcasim_preset: 1\nbase: connectx3\nparameters: {cpu_poll: 90ns}\n");
    what = "the preset in/card.yaml";
  }
  SECTION("an option") {
    more = {"--seed", "9"};
    what = "the option --set or --seed";
  }
  CHECK(resume(more).err == "hcasim: starting afresh, since " + what + " has changed\n");
  hcasim(run + Arguments{"--out", "whole"} + more);
  check_same("out", "whole");
}

TEST_CASE_METHOD(StoppedRun, "a newer journal is refused, and kept") {
  write("out/journal.hcasim", "hcasim journal 2\n...");
  const Finished resumed = resume();
  CHECK(resumed.status == 2);
  CHECK_THAT(resumed.err, Contains("format 2 is newer than this hcasim"));
  CHECK(read("out/journal.hcasim") == "hcasim journal 2\n...");
  CHECK(has("out/b/point-0/wire.pcap"));
}

TEST_CASE_METHOD(SweepBench, "a point that was cut short is tried again", "[slow]") {
  write("s.yaml", sends("1, " + endless));
  const Arguments run = Arguments{"run", "s.yaml", "--out", "out", "--pcap", "--resume"} +
                        GENERATE(Arguments{}, Arguments{"--shard", "1/1"});
  kill(start_until(run, "out/point-0/wire.pcap"), SIGKILL);
  CHECK_THAT(finish_run().out, Contains("crashed") && Contains("FAILED"));
  const Finished again = hcasim(run + Arguments{"--timeout", "0.2"});
  CHECK_THAT(again.err, Contains("resuming, with 1 of 2 points done"));
  CHECK_THAT(again.out, Contains("see --timeout"));
}

TEST_CASE_METHOD(SweepBench, "the runs of a sensitivity analysis are resumed too", "[slow]") {
  write("s.yaml", two_nodes + "workload: {kind: iser, initiator: a, target: b, ios: 1}\n");
  const Arguments run{"run", "s.yaml", "--sensitivity", "--out"};
  running = start(Arguments{HCASIM_COMMAND} + run + Arguments{"out", "-j1"});
  REQUIRE(eventually([&] { return has("out/results.json"); }));
  const std::size_t with_the_point = read("out/journal.hcasim").size();
  REQUIRE(eventually([&] { return read("out/journal.hcasim").size() > with_the_point + 2000; }));
  kill(running, SIGKILL);
  REQUIRE(finish_run().status == -SIGKILL);

  const Finished resumed = hcasim(run + Arguments{"out", "--resume"});
  CHECK_THAT(resumed.err, Contains("resuming"));
  CHECK(resumed.out == hcasim(run + Arguments{"whole"}).out);
  check_same("out", "whole");
}

}  // namespace
}  // namespace hcasim::test
