#include "tools/slurm/script.h"

#include <catch2/catch.hpp>

#include "tests/tools/workspace.h"
#include "tools/slurm/failure_report.h"

namespace hcasim::tools::slurm {
namespace {

using Catch::Contains;

// Runs a script as task 1 of job 9, whose shards are 5 and 7. The program records its arguments.
struct ScriptBench : test::Workspace {
  int run(const std::string& text, int program_status = 0) const {
    write(odd + "/program", "#!/bin/sh\nprintf '%s\\0' \"$@\" >arguments\necho said >&2\nexit " +
                                std::to_string(program_status));
    permissions(path(odd + "/program"), std::filesystem::perms::owner_all);
    write("task.sh", batch_script({.program = path(odd + "/program"),
                                   .working_folder = path(odd),
                                   .options = {"--set", text},
                                   .inputs = {text},
                                   .shards = 8,
                                   .shard_folder = path(odd),
                                   .log_folder = path(odd)}));
    return finish(start({"SLURM_ARRAY_JOB_ID=9", "SLURM_ARRAY_TASK_ID=1", "SLURM_CPUS_ON_NODE=3",
                         "SLURMD_NODENAME=n1", "bash", "task.sh", "5", "7"}))
        .status;
  }

  const std::string odd = "it's a $(folder) \"%j\" \\ \n*";
};

std::string every_byte() {
  std::string bytes;
  for (int byte = 1; byte < 256; ++byte) bytes += static_cast<char>(byte);
  return bytes;
}

TEST_CASE_METHOD(ScriptBench, "any text reaches a task as it is") {
  const std::string text =
      GENERATE(as<std::string>{}, "", "a b", "'", "$(touch x) `touch x` $HOME",
               "a\r\n#SBATCH --hold\n", "~", "{a,b}", "\\", "-x", every_byte());
  REQUIRE(run(text) == 0);
  std::string expected;
  for (const std::string& word :
       std::vector<std::string>{"run", "--set", text, "--jobs", "3", "--shard", "7/8", "--resume",
                                "--out", path(odd + "/7"), "--", text}) {
    expected += word + '\0';
  }
  CHECK(read(odd + "/arguments") == expected);
  CHECK(!has(odd + "/x"));
  CHECK(read(odd + "/9_1.log") == "Shard 7 of 8, on n1\nsaid\n");
  CHECK_THAT(read("task.sh"), !Contains("\n#SBATCH") && !Contains("\r"));
}

TEST_CASE_METHOD(ScriptBench, "a task fails if its shard does, but not for a failed point") {
  CHECK(run("a", 1) == 0);
  CHECK(run("a", 2) == 2);
}

TEST_CASE("a folder's name is no pattern to Slurm") {
  CHECK(log_pattern("/a b/100%j") == "/a b/100%%j/%A_%a.log");
  CHECK(log_pattern("/a\\b") == "/dev/null");
}

TEST_CASE_METHOD(test::Workspace, "a failure shows the end of the first logs") {
  write("logs/4_0.log", "first\n" + std::string(20, '\n') + "out of \x1b[2Jdisk\n");
  const std::string text =
      describe_failure({{2, "4_0"}, {3, "4_1"}, {5, "4_2"}, {6, "4_3"}}, 8, path("logs"));
  CHECK_THAT(text, Contains("4 of 8 shards did not finish") && Contains("--resume"));
  CHECK_THAT(text, Contains("4_0.log, ends:") && Contains("\n  out of ") && !Contains("first"));
  CHECK_THAT(text, Contains("Shard 3 left no log") && !Contains("Shard 6") && !Contains("\x1b"));
}

}  // namespace
}  // namespace hcasim::tools::slurm
