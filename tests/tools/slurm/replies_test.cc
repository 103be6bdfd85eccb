#include "tools/slurm/replies.h"

#include <catch2/catch.hpp>

namespace hcasim::tools::slurm {
namespace {

TEST_CASE("squeue's tasks are read, and its other lines skipped") {
  const std::vector<Task> tasks = read_tasks(
      "CLUSTER: west\n"
      "12|0|RUNNING|None\n"
      "12|1|PENDING|ReqNodeNotAvail, UnavailableNodes:n[1-2]\n"
      "\n"
      "9|3|NODE_FAIL|NodeDown");
  REQUIRE(tasks.size() == 3);
  CHECK(tasks[0].id() == "12_0");
  CHECK(!tasks[0].has_ended());
  CHECK(tasks[1].reason == "ReqNodeNotAvail, UnavailableNodes:n[1-2]");
  CHECK(tasks[2].has_ended());
}

TEST_CASE("a job's id is found among a site's banners") {
  CHECK(read_job_id("42\n") == "42");
  CHECK(read_job_id("Charged to project 7\n42;west\nThank you\n") == "42");
  CHECK(!read_job_id("Submitted nothing\n"));
}

TEST_CASE("an array's size is bounded by both of Slurm's limits") {
  CHECK(read_max_array_size("MailProg = x\nMaxArraySize            = 40\nMaxJobCount = 9\n") == 40);
  CHECK(read_max_array_size("MaxArraySize = 40\nSchedulerParameters = a,max_array_tasks=7") == 7);
  CHECK(read_max_array_size("MaxArraySize = 0\n") == 0);
  CHECK(read_max_array_size("") == 1001);
}

TEST_CASE("an outage is told from a refusal") {
  CHECK(is_outage("slurm_load_jobs error: Unable to contact slurm controller (connect failure)"));
  CHECK(is_outage("Batch job submission failed: Socket timed out on send/recv operation"));
  CHECK(!is_outage("Batch job submission failed: Invalid partition name specified"));
}

}  // namespace
}  // namespace hcasim::tools::slurm
