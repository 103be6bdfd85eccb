// These run inside the script `cluster`, on real Slurm.
#include <catch2/catch.hpp>
#include <chrono>
#include <functional>
#include <map>
#include <thread>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Catch::Contains;
using Line = std::vector<std::string>;

Line operator+(Line line, const Line& more) {
  line.insert(line.end(), more.begin(), more.end());
  return line;
}

std::string pings(const std::string& sweep) {
  return R"(
name: pings
nodes: {a: {device: connectx3}, b: {device: connectx3}}
workload: {kind: perftest, test: write_lat, client: a, server: b, iterations: 5}
)" + sweep;
}

const std::string six_points = pings("sweep: {workload.size: [1, 2, 64, 256, 1KiB, 4KiB]}\n");
// The last is long enough for a test to disturb it.
const std::string slow_end = pings("sweep: {workload.iterations: [5, 6, 30000]}\n");

class ClusterBench : public Workspace {
 public:
  ClusterBench() { REQUIRE(std::getenv("CLUSTER_FOLDER") != nullptr); }

  // Runs beside hcasim, so its output goes elsewhere.
  static std::string shell(const std::string& command) {
    const Workspace aside;
    const Finished finished = aside.finish(aside.start({"sh", "-c", command}));
    INFO(command << ": " << finished.err);
    REQUIRE(finished.status == 0);
    return finished.out;
  }

  static bool is_queue_empty() { return shell("squeue --noheader").empty(); }

  void await(const std::function<bool()>& condition) const {
    const auto deadline = std::chrono::steady_clock::now() + 120s;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) FAIL("waited in vain: " << read(".err"));
      std::this_thread::sleep_for(20ms);
    }
  }

  void await_news(const std::string& news) const {
    await([&] { return read(".err").find(news) != std::string::npos; });
  }

  void await_task_start(int count) const {
    await([&] {
      int started = 0;
      for (const fs::directory_entry& log : fs::directory_iterator{path("out/slurm/logs")}) {
        if (log.file_size() > 0) ++started;
      }
      return started >= count;
    });
  }

  pid_t start_on_slurm(const Line& arguments) const {
    return start(Line{HCASIM_COMMAND, "run", "--slurm", "--out", "out"} + arguments);
  }

  std::map<std::string, std::string> results_in(const std::string& folder) const {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{path(folder)}) {
      const std::string name = entry.path().lexically_relative(path(folder));
      if (entry.is_regular_file() && !name.starts_with("slurm/") && !name.starts_with('.')) {
        files[name] = read(folder + '/' + name);
      }
    }
    return files;
  }

  void check_same_as_local(const Finished& remote, const Line& arguments,
                           const std::string& out = "out") const {
    INFO(remote.err);
    const Finished local = hcasim(Line{"run", "--out", "local"} + arguments);
    REQUIRE(remote.status == local.status);
    CHECK(remote.out == local.out);
    const auto expected = results_in("local");
    const auto actual = results_in(out);
    REQUIRE(expected.size() >= 3);
    CHECK(actual.size() == expected.size());
    for (const auto& [name, bytes] : expected) {
      INFO(name);
      CHECK((actual.contains(name) && actual.at(name) == bytes));
    }
    CHECK(is_queue_empty());
  }

  // Of a sweep of `slow_end` in one shard. The first point's capture shows if it ran again.
  fs::file_time_type await_first_point() const {
    await([this] { return has("out/slurm/1-shards/1/point-1/wire.pcap"); });
    return first_point_time();
  }
  fs::file_time_type first_point_time() const {
    return last_write_time(path("out/slurm/1-shards/1/point-0/wire.pcap"));
  }
};

TEST_CASE_METHOD(ClusterBench, "a sweep on Slurm gives what a local run does", "[.cluster]") {
  write("set/good.yaml", six_points);
  write("set/failing.yaml", pings("expect: {packets: {max: 0}}\n"));
  const Line sweep{"set", "--pcap", "--vcd", "--timeline", "--seed", "9"};
  // This cluster's MaxArraySize is 4. The user's settings must not hide the jobs.
  const Finished remote = finish(
      start(Line{"SQUEUE_PARTITION=main", HCASIM_COMMAND, "run", "--slurm", "--out", "out",
                 "--shards", "6", "--jobs", "2", "--sbatch=--partition=other", "--sbatch", "-t 7"} +
            sweep));
  CHECK(remote.status == 1);
  CHECK_THAT(remote.err, Contains("with 4 of 6 shards") && Contains("with 2 of 6 shards") &&
                             !Contains("retry"));
  CHECK(shell("squeue -hr -t all -p other -o '%T %l %c' | uniq -c | xargs") ==
        "6 COMPLETED 7:00 2\n");
  check_same_as_local(remote, sweep);

  const Finished again = finish(start_on_slurm(sweep + Line{"--resume"}));
  CHECK_THAT(again.err, !Contains("submitted"));
  check_same_as_local(again, sweep);
}

TEST_CASE_METHOD(ClusterBench, "a baseline judges a sweep on Slurm", "[.cluster]") {
  write("s.yaml", six_points);
  const Line sweep{"s.yaml", "--baseline", "baseline.yaml"};
  REQUIRE(finish(start_on_slurm(sweep + Line{"--update-baseline"})).status == 0);
  CHECK(hcasim(Line{"run"} + sweep).status == 0);

  const Line changed = sweep + Line{"--set", "fabric.link=sdr"};
  const Finished remote = finish(start_on_slurm(changed + Line{"--shards", "2"}));
  CHECK(remote.status == 1);
  CHECK(!has("out/slurm/1-shards"));
  check_same_as_local(remote, changed);
}

TEST_CASE_METHOD(ClusterBench, "names stay text on Slurm", "[.cluster]") {
  const std::string out = GENERATE("100%j %% $(touch x) 'a\"\nb", "back\\slash %A");
  const std::string file = "-it's $(touch x) %a.yaml";
  write(file, six_points);
  const Line sweep{"--set", "description=\"`touch x` $(touch x) it's\r\n  #SBATCH -H\"", "--",
                   file};
  const Finished remote = hcasim(Line{"run", "--slurm", "--out", out} + sweep);
  CHECK(remote.status == 0);
  check_same_as_local(remote, sweep, out);
  CHECK(!has("x"));
  CHECK(!fs::is_empty(path(out + "/slurm/logs")));
}

TEST_CASE_METHOD(ClusterBench, "a lost shard runs again, from where it was", "[.cluster]") {
  write("s.yaml", slow_end);
  const pid_t run = start_on_slurm({"s.yaml", "--pcap"});
  const fs::file_time_type first_written = await_first_point();
  shell("scancel --me");
  await_task_start(2);
  shell("scancel --me --batch --signal=USR1");
  await_task_start(3);
  const std::string node = shell("printf %s $(squeue --noheader --states=running --format=%N)");
  shell("scontrol update state=down reason=test nodename=" + node);
  await_news("retry 3 of 3");
  shell("scontrol update state=resume nodename=" + node);

  const Finished remote = finish(run);
  CHECK_THAT(remote.err, Contains("CANCELLED; retry 1") && Contains("FAILED; retry 2") &&
                             Contains("NODE_FAIL; retry 3"));
  CHECK(first_point_time() == first_written);
  check_same_as_local(remote, {"s.yaml", "--pcap"});
}

TEST_CASE_METHOD(ClusterBench, "a shard that keeps failing shows its log", "[.cluster]") {
  write("s.yaml", six_points);
  const pid_t run = start_on_slurm({"s.yaml", "--retries", "1", "--sbatch=--begin=now+1hour"});
  await_news("BeginTime");
  fs::remove(path("s.yaml"));
  const std::string start_now = "scontrol update job=$(squeue -h -t pending -o %F) starttime=now";
  shell(start_now);
  await([this] {
    return read(".err").find("submitted", read(".err").find("retry")) != std::string::npos;
  });
  shell(start_now);

  const Finished remote = finish(run);
  CHECK(remote.status == 2);
  CHECK_THAT(remote.err, Contains("FAILED; giving up") && Contains("1 of 1 shard did not finish") &&
                             Contains("  Shard 1 of 1, on node") && Contains("  s.yaml"));
  CHECK(!has("out/results.json"));
}

TEST_CASE_METHOD(ClusterBench, "Ctrl-C cancels the jobs, and a resume carries on", "[.cluster]") {
  write("s.yaml", slow_end);
  const pid_t run = start_on_slurm({"s.yaml", "--pcap"});
  const fs::file_time_type first_written = await_first_point();
  kill(-run, SIGINT);
  const Finished interrupted = finish(run);
  CHECK(interrupted.status == -SIGINT);
  CHECK_THAT(interrupted.err, Contains("--resume"));
  CHECK(shell("squeue --noheader --states=pending,running").empty());
  CHECK(!has("out/results.json"));

  const Finished resumed = finish(start_on_slurm({"s.yaml", "--pcap", "--resume"}));
  CHECK(first_point_time() == first_written);
  check_same_as_local(resumed, {"s.yaml", "--pcap"});
}

TEST_CASE_METHOD(ClusterBench, "other signals cancel only the run's own jobs", "[.cluster]") {
  const int signal = GENERATE(SIGTERM, SIGHUP);
  write("s.yaml", six_points);
  shell("sbatch --partition=closed --job-name=bystander --wrap=true");
  const pid_t run = start_on_slurm({"s.yaml", "--shards", "6", "--sbatch=--partition=closed"});
  await_news("with 2 of 6 shards");
  kill(run, signal);
  CHECK(finish(run).status == -signal);
  CHECK(shell("squeue --noheader --format=%j") == "bystander\n");
  shell("scancel --name=bystander");
}

TEST_CASE_METHOD(ClusterBench, "a killed run's jobs are cancelled by the next", "[.cluster]") {
  write("s.yaml", six_points);
  const pid_t run = start_on_slurm({"s.yaml", "--shards", "2", "--sbatch=--partition=closed"});
  await_news("is pending: PartitionDown");

  const Workspace other;
  const Finished rival = other.hcasim({"run", path("s.yaml"), "--slurm", "--out", path("out")});
  CHECK(rival.status == 2);
  CHECK_THAT(rival.err, Contains("another hcasim run is using"));

  kill(run, SIGKILL);
  finish(run);
  REQUIRE(!is_queue_empty());
  const Finished resumed = finish(start_on_slurm({"s.yaml", "--resume"}));
  CHECK_THAT(resumed.err, Contains("cancelling job") && Contains("with 2 of 2 shards"));
  check_same_as_local(resumed, {"s.yaml"});
}

TEST_CASE_METHOD(ClusterBench, "a sweep outlasts a controller's absence", "[.cluster]") {
  write("s.yaml", six_points);
  const pid_t run = start_on_slurm({"s.yaml", "--sbatch=--hold"});
  await_news("JobHeldUser");
  const pid_t controller = std::stoi(shell("cat $CLUSTER_FOLDER/slurmctld.pid"));
  REQUIRE(kill(controller, SIGSTOP) == 0);
  await_news("Slurm does not answer");
  REQUIRE(kill(controller, SIGCONT) == 0);
  shell("scontrol release $(squeue -h -o %F)");

  const Finished remote = finish(run);
  CHECK_THAT(remote.err, Contains("Slurm answers again") && !Contains("retry"));
  check_same_as_local(remote, {"s.yaml"});
}

TEST_CASE_METHOD(ClusterBench, "a refused job is explained in Slurm's words", "[.cluster]") {
  write("s.yaml", six_points);
  const Finished refused = finish(start_on_slurm({"s.yaml", "--sbatch=--partition=absent"}));
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err,
             Contains("Slurm refused the job") && Contains("partition specified: absent"));
  CHECK(is_queue_empty());
}

}  // namespace
}  // namespace hcasim::test
