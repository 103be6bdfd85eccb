#include "tools/slurm/options.h"

#include <catch2/catch.hpp>

#include "tests/tools/workspace.h"

namespace hcasim::tools::slurm {
namespace {

using Catch::Contains;
using Strings = std::vector<std::string>;

TEST_CASE("by default a shard has many points, and there are not too many shards") {
  CHECK(choose_shards({}, 1) == 1);
  CHECK(choose_shards({}, 16) == 1);
  CHECK(choose_shards({}, 17) == 2);
  CHECK(choose_shards({}, 100'000) == 100);
}

TEST_CASE("the user's number of shards holds, unless some would be empty") {
  CHECK(choose_shards(500, 1000) == 500);
  CHECK(choose_shards(500, 6) == 6);
}

TEST_CASE("a resumed sweep keeps its shards") {
  CHECK(choose_shards({}, 1000, 7) == 7);
  CHECK(choose_shards(500, 6, 6) == 6);
  CHECK_THROWS_WITH(choose_shards(8, 1000, 7), Contains("began with --shards 7"));
}

TEST_CASE("sbatch gets the user's options, after a CPU for each job") {
  const Options options =
      read_options({.jobs = 4, .sbatch = {"--time=10", "-p debug", "--comment=a b", "-Alab"}});
  CHECK(options.for_sbatch ==
        Strings{"--cpus-per-task=4", "--time=10", "-p", "debug", "--comment=a b", "-Alab"});
}

TEST_CASE("tasks get all that shapes a result, and not the baseline") {
  const Options options = read_options({.assignments = {"a=1", "b=2"},
                                        .seed = "3",
                                        .every_cycle = true,
                                        .no_check = true,
                                        .timeout = "4s",
                                        .stall_limit = "5s",
                                        .baseline = "baseline.yaml",
                                        .update_baseline = true,
                                        .pcap = true,
                                        .vcd = true,
                                        .timeline = true,
                                        .trace_window = "1us..2us"});
  CHECK(options.for_tasks == Strings{"--set", "a=1", "--set", "b=2", "--seed", "3", "--timeout",
                                     "4s", "--stall-limit", "5s", "--trace-window", "1us..2us",
                                     "--every-cycle", "--no-check", "--pcap", "--vcd",
                                     "--timeline"});
}

TEST_CASE("bad Slurm options are refused by name") {
  CHECK_THROWS_WITH(read_options({.shards = "0"}), "--shards: '0' is not from 1 to 10000");
  CHECK_THROWS_WITH(read_options({.retries = "-1"}), "--retries: '-1' is not from 0 to 100");
  CHECK_THROWS_WITH(read_options({.sbatch = {"debug"}}), Contains("'debug' is not an option"));
  CHECK_THROWS_WITH(read_options({.sbatch = {"--"}}), Contains("is not an option"));
  CHECK_THROWS_WITH(read_options({.sbatch = {"--array=1-9"}}), Contains("use --shards"));
  CHECK_THROWS_WITH(read_options({.sbatch = {"-Jmine"}}), Contains("-J cannot be passed on"));
  CHECK_NOTHROW(read_options({.sbatch = {"--wait-all-nodes=1"}}));
  CHECK_THROWS_WITH(read_options({.inputs = {"/dev/stdin"}}), Contains("save the scenario"));
}

TEST_CASE_METHOD(test::Workspace, "without Slurm or a folder, nothing is begun") {
  const std::string scenario = std::filesystem::absolute("scenarios/basics.yaml");
  const auto run = [&](Strings arguments) {
    arguments.insert(arguments.begin(), {"PATH=/nowhere", HCASIM_COMMAND, "run", scenario});
    const test::Finished finished = finish(start(arguments));
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK_THAT(run({"--slurm"}), Contains("--slurm requires --out"));
  CHECK_THAT(run({"--slurm", "--out", "out"}), Contains("needs sbatch, which is not on PATH"));
  CHECK(!has("out"));
}

}  // namespace
}  // namespace hcasim::tools::slurm
