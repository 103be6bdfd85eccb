#include "tools/slurm/supervisor.h"

#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <utility>

#include "tools/base/status.h"
#include "tools/slurm/watch.h"

namespace hcasim::tools::slurm {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Arrays = std::vector<std::vector<unsigned>>;

// A queue and a file system that change only when the test says so.
struct FakeSite : Cluster, ShardStore {
  std::size_t max_array_size() override { return array_limit; }

  std::string submit(const std::vector<unsigned>& shards) override {
    if (is_sbatch_down) throw Unreachable{"no contact"};
    arrays.push_back(shards);
    const std::string job = std::to_string(arrays.size());
    for (std::size_t i = 0; i < shards.size(); ++i) {
      queue.push_back({job, std::to_string(i), "PENDING", "None"});
    }
    if (std::exchange(loses_next_answer, false)) throw Unreachable{"timed out"};
    return job;
  }

  std::vector<Task> tasks() override {
    if (is_down) throw Unreachable{"no contact"};
    return queue;
  }

  void cancel(const std::set<std::string>& jobs) override {
    for (Task& task : queue) {
      if (jobs.contains(task.job) && !task.has_ended()) task.state = "COMPLETING";
    }
  }

  void prepare() override { ++preparations; }
  ShardProgress progress(unsigned shard) const override {
    return files.contains(shard) ? files.at(shard) : ShardProgress{};
  }

  Task& task(const std::string& id) {
    const auto found = std::ranges::find(queue, id, &Task::id);
    REQUIRE(found != queue.end());
    return *found;
  }
  unsigned shard_of(const Task& task) const {
    return arrays.at(std::stoul(task.job) - 1).at(std::stoul(task.index));
  }
  void finish(const std::string& id) {
    task(id).state = "COMPLETED";
    files[shard_of(task(id))] = {10, true};
  }

  Supervisor supervise(unsigned shards, unsigned retries = 2) {
    return {*this, *this, shards, retries,
            [this](const std::string& line) { news += line + '\n'; }};
  }

  std::size_t array_limit = 1001;
  bool is_down = false;
  bool is_sbatch_down = false;
  bool loses_next_answer = false;
  int preparations = 0;
  Arrays arrays;
  std::vector<Task> queue;
  std::map<unsigned, ShardProgress> files;
  std::string news;
};

TEST_CASE_METHOD(FakeSite, "shards go in one array, and are followed to their end") {
  Supervisor supervisor = supervise(3);
  supervisor.poll(0s);
  CHECK(arrays == Arrays{{1, 2, 3}});
  finish("1_0");
  task("1_1").state = "RUNNING";
  files[2] = {4, false};
  task("1_2").reason = "Resources";
  supervisor.poll(1s);
  CHECK(supervisor.describe_shards() == "1 running, 1 pending (Resources), 1 done");
  CHECK(supervisor.finished_points() == 14);
  CHECK(!supervisor.is_over());

  finish("1_1");
  finish("1_2");
  queue.clear();  // Slurm has forgotten them.
  supervisor.poll(2s);
  CHECK(supervisor.is_over());
  CHECK(supervisor.abandoned().empty());
  CHECK(preparations == 1);
  CHECK(news == "submitted job 1, with 3 of 3 shards\n");
}

TEST_CASE_METHOD(FakeSite, "no array is larger than the cluster allows") {
  array_limit = 2;
  supervise(5).poll(0s);
  CHECK(arrays == Arrays{{1, 2}, {3, 4}, {5}});
}

TEST_CASE_METHOD(FakeSite, "a cluster without arrays is refused") {
  array_limit = 0;
  CHECK_THROWS_WITH(supervise(5).poll(0s), Contains("MaxArraySize is 0"));
  CHECK(preparations == 0);
}

TEST_CASE_METHOD(FakeSite, "a shard that is already complete is not submitted") {
  files = {{1, {10, true}}, {2, {3, false}}};
  supervise(3).poll(0s);
  CHECK(arrays == Arrays{{2, 3}});
}

TEST_CASE_METHOD(FakeSite, "only the lost shard is submitted again") {
  const std::string state = GENERATE("CANCELLED", "FAILED", "NODE_FAIL", "TIMEOUT", "PREEMPTED",
                                     "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE", "");
  Supervisor supervisor = supervise(2);
  supervisor.poll(0s);
  task("1_1").state = state;
  if (state.empty()) queue.pop_back();
  supervisor.poll(1s);
  supervisor.poll(2s);
  CHECK(arrays == Arrays{{1, 2}, {2}});
  CHECK_THAT(news, Contains("shard 2 (task 1_1)") && Contains(state + "; retry 1 of 2"));
}

TEST_CASE_METHOD(FakeSite, "a shard whose task may still write is left alone") {
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  task("1_0").state = GENERATE("COMPLETING", "SUSPENDED", "CONFIGURING", "A_NEW_STATE");
  supervisor.poll(1h);
  CHECK(arrays.size() == 1);
  CHECK(!supervisor.is_over());
}

TEST_CASE_METHOD(FakeSite, "a shard that was complete when its task was killed is done") {
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  finish("1_0");
  task("1_0").state = GENERATE("TIMEOUT", "COMPLETING");
  supervisor.poll(1s);
  CHECK(supervisor.is_over());
  CHECK(arrays.size() == 1);
}

TEST_CASE_METHOD(FakeSite, "a point cut short runs again on a resume, or if its task was killed") {
  files[1] = {.points = 10, .is_complete = true, .any_cut_short = true};
  Supervisor supervisor = supervise(1, 1);
  supervisor.poll(0s);
  task("1_0").state = "OUT_OF_MEMORY";
  supervisor.poll(1s);
  task("2_0").state = GENERATE("COMPLETED", "OUT_OF_MEMORY");
  supervisor.poll(2s);
  CHECK(arrays == Arrays{{1}, {1}});
  CHECK(supervisor.is_over());
  CHECK(supervisor.abandoned().empty());
}

TEST_CASE_METHOD(FakeSite, "a shard is given up after its retries, and the others finish") {
  Supervisor supervisor = supervise(2, 2);
  supervisor.poll(0s);
  for (const char* id : {"1_0", "2_0", "3_0"}) {
    task(id).state = "FAILED";
    supervisor.poll(1s);
  }
  CHECK(arrays == Arrays{{1, 2}, {1}, {1}});
  CHECK(!supervisor.is_over());
  finish("1_1");
  supervisor.poll(2s);
  CHECK(supervisor.is_over());
  REQUIRE(supervisor.abandoned().size() == 1);
  CHECK(supervisor.abandoned()[0].number == 1);
  CHECK(supervisor.abandoned()[0].last_task == "3_0");
}

TEST_CASE_METHOD(FakeSite, "a completed task's files are given time to appear") {
  Supervisor supervisor = supervise(2);
  supervisor.poll(0s);
  task("1_0").state = task("1_1").state = "COMPLETED";
  supervisor.poll(10s);
  finish("1_0");
  supervisor.poll(9s + Supervisor::file_lag_limit);
  CHECK(arrays.size() == 1);
  supervisor.poll(10s + Supervisor::file_lag_limit);
  CHECK(arrays == Arrays{{1, 2}, {2}});
  CHECK_THAT(news, Contains("no results of this run"));
}

TEST_CASE_METHOD(FakeSite, "an outage loses no shard, and only a long one ends the run") {
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  is_down = true;
  supervisor.poll(1s);
  supervisor.poll(Supervisor::outage_limit);
  is_down = false;
  supervisor.poll(1h);
  CHECK(arrays.size() == 1);
  CHECK(news ==
        "submitted job 1, with 1 of 1 shard\n"
        "Slurm does not answer; trying for 600 s: no contact\n"
        "Slurm answers again\n");

  is_down = true;
  supervisor.poll(2h);
  CHECK_THROWS_AS(supervisor.poll(2h + Supervisor::outage_limit), Unreachable);
}

TEST_CASE_METHOD(FakeSite, "a controller that never answers is soon given up") {
  is_down = true;
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  CHECK_THROWS_WITH(supervisor.poll(Supervisor::first_contact_limit), Contains("no contact"));
  CHECK(!supervisor.may_have_jobs());
  CHECK(preparations == 0);
}

TEST_CASE_METHOD(FakeSite, "an sbatch that never gets through ends the run, though squeue works") {
  is_sbatch_down = true;
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  CHECK_THROWS_AS(supervisor.poll(Supervisor::outage_limit), Unreachable);
}

TEST_CASE_METHOD(FakeSite, "a job whose id was lost is gone before its shards are submitted") {
  loses_next_answer = true;
  Supervisor supervisor = supervise(1, 0);
  supervisor.poll(0s);
  supervisor.poll(1s);
  CHECK(task("1_0").state == "COMPLETING");
  supervisor.poll(2s);
  CHECK(arrays.size() == 1);
  task("1_0").state = "CANCELLED";
  supervisor.poll(3s);
  CHECK(arrays == Arrays{{1}, {1}});
}

TEST_CASE_METHOD(FakeSite, "the folder is not touched while an earlier run's job lives") {
  queue = {{"77", "0", "RUNNING"}, {"76", "0", "FAILED"}};
  Supervisor supervisor = supervise(1);
  supervisor.poll(0s);
  supervisor.poll(1s);
  CHECK(preparations == 0);
  CHECK(news == "cancelling job 77, which an earlier attempt left\n");
  task("77_0").state = "CANCELLED";
  supervisor.poll(2s);
  CHECK(preparations == 1);
  CHECK(arrays == Arrays{{1}});
}

TEST_CASE_METHOD(FakeSite, "an unusual reason for waiting is told once") {
  Supervisor supervisor = supervise(2);
  supervisor.poll(0s);
  news.clear();
  task("1_0").reason = task("1_1").reason = "PartitionTimeLimit";
  supervisor.poll(1s);
  supervisor.poll(2s);
  CHECK(news == "job 1 is pending: PartitionTimeLimit\n");
}

TEST_CASE_METHOD(FakeSite, "under random faults a sweep ends, and no shard runs twice at once") {
  std::mt19937 random{GENERATE(range(0U, 30U))};
  array_limit = 3;
  Supervisor supervisor = supervise(8, 2);
  for (auto now = 0s; !supervisor.is_over(); ++now) {
    REQUIRE(now < Supervisor::outage_limit);
    is_down = random() % 5 == 0;
    loses_next_answer = random() % 5 == 0;
    supervisor.poll(now);
    std::set<unsigned> alive;
    for (Task& each : queue) {
      if (each.has_ended()) continue;
      REQUIRE(alive.insert(shard_of(each)).second);
      if (random() % 4 == 0) {
        each.state = "NODE_FAIL";
      } else if (random() % 4 == 0) {
        finish(each.id());
      }
    }
  }
  for (const AbandonedShard& shard : supervisor.abandoned()) CHECK(!files.contains(shard.number));
  CHECK(supervisor.abandoned().size() + files.size() == 8);
}

TEST_CASE("polls grow rarer as a sweep goes on") {
  CHECK(poll_interval(0s) == 500ms);
  CHECK(poll_interval(60s) == 6s);
  CHECK(poll_interval(24h) == 30s);
}

}  // namespace
}  // namespace hcasim::tools::slurm
