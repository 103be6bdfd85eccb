#include "tools/slurm/client.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <utility>

#include "tools/base/status.h"
#include "tools/slurm/replies.h"

namespace hcasim::tools::slurm {
namespace {

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders{path != nullptr ? path : "/bin:/usr/bin"};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path{folder} / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

// The command's own words, with any further lines indented.
std::string complaint(std::string_view program, const Reply& reply) {
  if (reply.err.empty()) return fmt::format("{} {}", program, reply.ending.describe());
  return fmt::format("{}", fmt::join(lines_of(reply.err), "\n  "));
}

std::string own_user() { return fmt::format("--user={}", getuid()); }

}  // namespace

void require_slurm_commands() {
  for (const char* program : {"sbatch", "squeue", "scancel"}) {
    if (is_on_path(program)) continue;
    throw UsageError{
        fmt::format("--slurm needs {}, which is not on PATH; run this on a cluster's login node, "
                    "or use --shard",
                    program)};
  }
}

Client::Client(const Waiter& waiter, Submission submission)
    : waiter_{waiter}, submission_{std::move(submission)} {}

// Some sites keep scontrol from users, and then the default is assumed.
std::size_t Client::max_array_size() {
  const Reply reply = waiter_.run({"scontrol", "show", "config"});
  if (!reply.ending.succeeded() && is_outage(reply.err)) {
    throw Unreachable{complaint("scontrol", reply)};
  }
  return read_max_array_size(reply.out);
}

std::string Client::submit(const std::vector<unsigned>& shards) {
  std::vector<std::string> command = submission_.sbatch_arguments;
  command.insert(command.begin(), "sbatch");
  // These come last, so that they win. Slurm's own requeueing has no bound, and may hold a job.
  command.insert(command.end(),
                 {"--nodes=1", "--parsable", "--no-requeue", "--open-mode=append",
                  "--job-name=" + submission_.job_name, "--output=" + submission_.log_pattern,
                  "--error=" + submission_.log_pattern,
                  fmt::format("--array=0-{}", shards.size() - 1), submission_.script});
  for (const unsigned shard : shards) command.push_back(std::to_string(shard));

  const Reply reply = waiter_.run(command);
  if (!reply.ending.succeeded()) {
    if (is_outage(reply.err)) throw Unreachable{complaint("sbatch", reply)};
    throw UsageError{"Slurm refused the job:\n  " + complaint("sbatch", reply)};
  }
  const std::optional<std::string> job = read_job_id(reply.out);
  if (!job) throw UsageError{"sbatch gave no job id, but said: " + reply.out + reply.err};
  return *job;
}

// By name, since squeue fails when asked for an id that it has forgotten.
std::vector<Task> Client::tasks() {
  const Reply reply =
      waiter_.run({"squeue", "--noheader", "--array", "--all", "--states=all", own_user(),
                   "--name=" + submission_.job_name, fmt::format("--format={}", squeue_format)});
  if (!reply.ending.succeeded()) {
    // Once it has worked, no failure is a reason to abandon the jobs.
    if (has_answered_ || is_outage(reply.err)) throw Unreachable{complaint("squeue", reply)};
    throw UsageError{"Slurm does not work here:\n  " + complaint("squeue", reply)};
  }
  has_answered_ = true;
  return read_tasks(reply.out);
}

void Client::cancel(const std::set<std::string>& jobs) {
  std::vector<std::string> command{"scancel", "--quiet"};
  command.insert(command.end(), jobs.begin(), jobs.end());
  const Reply reply = waiter_.run(command);
  if (!reply.ending.succeeded()) throw Unreachable{complaint("scancel", reply)};
}

void Client::cancel_all() {
  const Reply reply =
      waiter_.run({"scancel", "--quiet", own_user(), "--name=" + submission_.job_name});
  if (!reply.ending.succeeded()) throw Unreachable{complaint("scancel", reply)};
}

}  // namespace hcasim::tools::slurm
