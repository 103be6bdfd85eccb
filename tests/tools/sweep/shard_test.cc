#include "tests/tools/sweep/sweep_bench.h"
#include "tools/sweep/journal.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

struct Shards : SweepBench {
  Shards() { write("s.yaml", sends("1, 2, 3")); }

  Finished shard(const std::string& which, const std::string& out, const Arguments& more = {}) {
    return hcasim(Arguments{"run", "s.yaml", "--shard", which, "--out", out} + more);
  }

  std::string refusal(const Arguments& folders) const {
    const Finished merge = hcasim(Arguments{"merge", "--out", "merged"} + folders);
    CHECK(merge.status == 2);
    CHECK(merge.out.empty());
    CHECK(!has("merged"));
    return merge.err;
  }
};

TEST_CASE_METHOD(SweepBench, "merged shards are one run, to the byte, with no scenario at hand") {
  write("in/card.yaml", "hcasim_preset: 1\nbase: connectx3\nparameters: {cpu_poll: 50ns}\n");
  write("in/more/b.yaml", sends("1, 2") + "expect: {packets: {max: 2}}\n");
  write("in/a.yaml", R"(nodes: {a: {device: card.yaml}, b: {device: connectx3}}
workload: {kind: iser, initiator: a, target: b, ios: 4}
sweep: {workload.invalidation: [local_awaited, remote]}
compare: workload.invalidation
)");
  const Arguments run{"run", "in", "--seed", "7", "--pcap", "--vcd", "--timeline"};
  const Finished whole = hcasim(run + Arguments{"--out", "whole", "-j3"});
  REQUIRE(whole.status == 1);
  // The last has no points, and is numbered as by those who count from 0.
  int failed = 0;
  for (const std::string shard : {"1", "2", "3", "4", "0"}) {
    failed += hcasim(run + Arguments{"--shard", shard + "/5", "--out", "parts/" + shard}).status;
  }
  CHECK(failed == 1);
  CHECK(names_in("parts/0") ==
        Names{"a", "folders.hcasim", "more", "more/b", "shard-5-of-5.hcasim"});
  remove_all(path("in"));
  rename(path("parts"), path("moved"));

  const Finished merged = hcasim({"merge", "moved", "--out", "merged"});
  CHECK(merged.status == 1);
  CHECK(merged.out == whole.out);
  check_same("merged", "whole");
}

TEST_CASE_METHOD(Shards, "shards may share a folder, and be merged in it") {
  REQUIRE(hcasim({"run", "s.yaml", "--pcap", "--out", "whole"}).status == 0);
  REQUIRE(shard("1/2", "out", {"--pcap"}).status == 0);
  REQUIRE(shard("2/2", "out", {"--pcap"}).status == 0);
  REQUIRE(hcasim({"merge", "out", "--out", "out"}).status == 0);
  CHECK(remove(path("out/shard-1-of-2.hcasim")));
  CHECK(remove(path("out/shard-2-of-2.hcasim")));
  check_same("out", "whole");
}

TEST_CASE_METHOD(Shards, "merge holds shards to a baseline") {
  shard("1/1", "one");
  shard("1/1", "other", {"--set", "nodes.a.cpu_poll=900ns"});
  REQUIRE(hcasim({"run", "s.yaml", "--baseline", "b.yaml", "--update-baseline"}).status == 0);
  CHECK(hcasim({"merge", "one", "--out", "out", "--baseline", "b.yaml"}).status == 0);
  CHECK(hcasim({"merge", "other", "--out", "out", "--baseline", "b.yaml"}).status == 1);
}

TEST_CASE_METHOD(Shards, "merge names the shards that are missing") {
  shard("2/4", "two");
  CHECK_THAT(refusal({"two", "three"}),
             Contains("missing shards 1/4, 3/4, 4/4") && Contains("three is not a folder"));
  CHECK_THAT(refusal({"tmp"}), Contains("nothing to merge") && Contains("tmp holds no shard"));
}

TEST_CASE_METHOD(Shards, "merge refuses what is not one whole run") {
  shard("1/2", "one", {"--pcap"});
  shard("2/2", "two", {"--pcap"});
  const std::string file = "two/shard-2-of-2.hcasim";
  const std::string journal = read(file);

  shard("2/2", "seeded", {"--pcap", "--seed", "2"});
  CHECK_THAT(refusal({"one", "seeded"}), Contains("they differ in the option --set or --seed"));
  shard("2/3", "third", {"--pcap"});
  CHECK_THAT(refusal({"one", "third"}), Contains("they differ in the number of shards"));
  CHECK_THAT(refusal({"one", "two", "two"}), Contains("shard 2/2 is given twice"));

  remove(path("two/point-1/wire.pcap"));
  CHECK_THAT(refusal({"one", "two"}), Contains("a file of two/point-1 is missing"));
  shard("2/2", "two", {"--pcap", "--resume"});
  write(file, journal.substr(0, journal.size() - 1));
  CHECK_THAT(refusal({"one", "two"}),
             Contains("shard 2/2 is incomplete") && Contains("1 of its 2"));
  write(file, "hcasim journal 2\n");
  CHECK_THAT(refusal({"one", "two"}), Contains("format 2 is newer than this hcasim"));
}

TEST_CASE_METHOD(Shards, "another build's shard is neither merged nor resumed") {
  shard("1/2", "one");
  shard("2/2", "two");
  {
    tools::Journal journal{path("two/shard-2-of-2.hcasim"), tools::RecordFile::Access::write};
    tools::JournalHeading heading = journal.read_heading().value();
    CHECK(heading.recipe.build.size() >= 16);
    heading.recipe.build = "another";
    journal.begin(heading);
  }
  CHECK_THAT(refusal({"one", "two"}), Contains("they differ in the build of hcasim"));
  CHECK_THAT(shard("2/2", "two", {"--resume"}).err, Contains("the build of hcasim has changed"));
  CHECK(hcasim({"merge", "one", "two", "--out", "merged"}).status == 0);
}

}  // namespace
}  // namespace hcasim::test
