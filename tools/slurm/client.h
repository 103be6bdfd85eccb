#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/slurm/cluster.h"
#include "tools/slurm/waiter.h"

namespace hcasim::tools::slurm {

struct Submission {
  std::string job_name;  // the same for every run into one folder
  std::filesystem::path script;
  std::string log_pattern;
  std::vector<std::string> sbatch_arguments;
};

// Throws UsageError unless Slurm's commands are on PATH.
void require_slurm_commands();

// A real cluster, through sbatch, squeue, scancel and scontrol.
class Client : public Cluster {
 public:
  Client(const Waiter& waiter, Submission submission);

  std::size_t max_array_size() override;
  std::string submit(const std::vector<unsigned>& shards) override;
  std::vector<Task> tasks() override;
  void cancel(const std::set<std::string>& jobs) override;

  // Also those whose ids never came back.
  void cancel_all();

 private:
  const Waiter& waiter_;
  Submission submission_;
  bool has_answered_ = false;
};

}  // namespace hcasim::tools::slurm
