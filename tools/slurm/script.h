#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::tools::slurm {

// What every task does. The paths are absolute.
struct TaskCommand {
  std::filesystem::path program;
  std::filesystem::path working_folder;
  std::vector<std::string> options;  // of `hcasim run`, less those that make it a shard's
  std::vector<std::string> inputs;
  std::optional<unsigned> jobs;  // by default, one for each CPU that Slurm grants
  unsigned shards = 1;
  std::filesystem::path shard_folder;  // which holds one for each shard, named by its number
  std::filesystem::path log_folder;
};

// Its arguments are shards, and task i runs the i-th of them. So any set of shards fits in the
// indices that MaxArraySize allows.
std::string batch_script(const TaskCommand& command);

std::filesystem::path log_file(const std::filesystem::path& log_folder, const std::string& task_id);

// Names that file for `sbatch --output`, so that Slurm's own last words reach it too.
std::string log_pattern(const std::filesystem::path& log_folder);

}  // namespace hcasim::tools::slurm
