#include <sys/stat.h>

#include <numeric>

#include "tests/tools/sweep/sweep_bench.h"
#include "tools/base/atomic_file.h"
#include "tools/base/status.h"
#include "tools/pool/point_pool.h"
#include "tools/pool/progress.h"
#include "tools/pool/result_codec.h"
#include "tools/sweep/record_file.h"
#include "tools/sweep/shard.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using tools::Draft;
using tools::RecordFile;
using tools::Shard;

TEST_CASE("every point is in one shard, and shards differ in size by at most one") {
  for (std::size_t total = 0; total < 30; ++total) {
    for (std::size_t count = 1; count < 12; ++count) {
      std::vector<std::size_t> dealt;
      for (Shard shard{1, count}; shard.number <= count; ++shard.number) {
        const std::vector<std::size_t> points = shard.points(total);
        REQUIRE(points.size() - total / count <= 1);
        REQUIRE(std::ranges::all_of(points, [&](std::size_t point) { return shard.holds(point); }));
        dealt.insert(dealt.end(), points.begin(), points.end());
      }
      std::vector<std::size_t> all(total);
      std::iota(all.begin(), all.end(), 0);
      std::ranges::sort(dealt);
      REQUIRE(dealt == all);
    }
  }
  // Stored shards depend on this order. Each gets every value of the last swept key.
  CHECK(Shard{1, 3}.points(9) == std::vector<std::size_t>{0, 5, 7});
}

TEST_CASE("shards and time limits are read as people write them") {
  CHECK(tools::parse_shard("0/4") == Shard{4, 4});
  CHECK(tools::parse_shard("03/10") == Shard{3, 10});
  for (const char* bad : {"", "1", "/", "1/", "/2", "0/0", "-1/2", "1/2/3", "1/100001"}) {
    INFO(bad);
    CHECK_THROWS_AS(tools::parse_shard(bad), tools::UsageError);
  }
  CHECK(tools::parse_time_limit("", "90") == 90s);
  CHECK(tools::parse_time_limit("", "1.5 min") == 90s);
  CHECK(tools::parse_time_limit("", "2H") == 2h);
  CHECK(!tools::parse_time_limit("", "0"));
  for (const char* bad : {"", "s", "-1", "nan", "inf", "1d"}) {
    INFO(bad);
    CHECK_THROWS_AS(tools::parse_time_limit("", bad), tools::UsageError);
  }
}

TEST_CASE("a result keeps every field and every bit") {
  const scenarios::PointResult result{
      .failures = {"not UTF-8: \xff"},
      .metrics = {{"third", 1.0 / 3}},
      .breakdown_us = {{"wire", 1e-300}},
      .negotiated = {{"invalidation", "remote"}},
      .notes = {"note"},
      .findings = {{.message = "message", .node = "a", .cq = 3}},
      .uncalibrated = {"x722"},
      .ladder = {{"initiator", "target"}, {{1, "cpu", "post", "host_cpu", 0.1, 0.2}}},
      .distributions = {{"latency", 7, {{50, 2.5}}}}};
  CHECK(tools::decode_result(tools::encode(result)) == result);
}

TEST_CASE_METHOD(SweepBench, "wherever a journal is cut or damaged, the records before are read") {
  constexpr tools::FileFormat format{"test", 1};
  const Names records{"first", "second", "third"};
  std::vector<std::size_t> ends;
  RecordFile writer{path("whole"), format, RecordFile::Access::write};
  for (const std::string& record : records) {
    writer.append(record);
    ends.push_back(read("whole").size());
  }
  const std::string whole = read("whole");
  for (std::size_t good = 0; good <= whole.size(); ++good) {
    for (const std::string& tail : {std::string{}, std::string(40, '\xff')}) {
      write("torn", whole.substr(0, good) + tail);
      RecordFile torn{path("torn"), format, RecordFile::Access::write};
      Names found;
      while (const auto record = torn.read()) found.push_back(*record);
      const auto intact = std::ranges::upper_bound(ends, good) - ends.begin();
      REQUIRE(found == Names{records.begin(), records.begin() + intact});

      torn.drop_unread();
      for (std::size_t next = found.size(); next < records.size(); ++next) {
        torn.append(records[next]);
      }
      REQUIRE(read("torn") == whole);
    }
  }
}

TEST_CASE_METHOD(SweepBench, "a draft is seen only once it is committed") {
  const Draft::Name name = GENERATE(Draft::Name::none_if_possible, Draft::Name::hidden);
  write("out/file", "old");
  chmod(path("out/file").c_str(), 0640);
  Draft{path("out/file"), Draft::Folder::exists, name}.write("abandoned");
  CHECK(names_in("out") == Names{"file"});

  Draft draft{path("out/file"), Draft::Folder::exists, name};
  std::ofstream{draft.path()} << "new";
  CHECK(read("out/file") == "old");
  draft.commit();
  CHECK(read("out/file") == "new");
  CHECK(status(path("out/file")).permissions() == std::filesystem::perms{0640});
  CHECK(names_in("out") == Names{"file"});

  const Draft of_a_killed_writer{path("out/file"), Draft::Folder::exists, name};
  tools::remove_drafts(path("out/file"));
  CHECK(names_in("out") == Names{"file"});
}

TEST_CASE("a point that spins or sleeps with its clock still is stuck, and the others are not") {
  std::map<std::size_t, tools::PointEnd> ends;
  tools::run_in_children(
      3, tools::Pool{.jobs = 3, .limits = {.stall = 300ms}},
      [](std::size_t index) {
        for (const volatile bool spins = index == 0; spins;) {
        }
        if (index == 1) pause();
        return scenarios::PointResult{};
      },
      [&](std::size_t index, tools::PointEnd end) { ends[index] = std::move(end); });
  for (const std::size_t stuck : {0, 1}) {
    CHECK(ends.at(stuck).cut_short);
    CHECK_THAT(ends.at(stuck).result.failures.at(0), Catch::Contains("stood still for 0.3 s"));
  }
  CHECK(ends.at(2).result.passed());
}

TEST_CASE("the time left comes from this run's points alone, and the line fits its terminal") {
  tools::Progress progress{100, tools::Progress::Audience::terminal};
  for (int point = 0; point < 50; ++point) progress.count_earlier_point();
  CHECK(progress.update(10s) == "\r50 of 100 points done, 0 ms simulated in 10 s");
  progress.count_point();
  CHECK(progress.update(10s) ==
        "\r51 of 100 points done, 0 ms simulated in 10 s, about 8 min left");
  CHECK(progress.update(10s).empty());
  CHECK(progress.update(300s, 45) == "\r51 of 100 points done, about 4 h 5 min left ");
}

}  // namespace
}  // namespace hcasim::test
