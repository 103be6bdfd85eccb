#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "driver_shim/hosting/server/descriptor.h"

namespace hcasim::tools::slurm {

// What a run keeps beneath its --out folder: slurm/task.sh, slurm/logs/ and slurm/N-shards/I/.
class WorkFolder {
 public:
  // Throws UsageError if another run is using it.
  explicit WorkFolder(const std::filesystem::path& out);

  std::filesystem::path script() const { return top_ / "task.sh"; }
  std::filesystem::path logs() const { return top_ / "logs"; }
  std::filesystem::path shards(unsigned count) const;
  // It depends only on the folder, so a later run can find the jobs of one that was killed.
  std::string job_name() const;

  std::optional<unsigned> earlier_shard_count() const;
  void remove_earlier_run() const;

 private:
  std::filesystem::path top_;  // absolute
  hosting::Descriptor lock_;
};

}  // namespace hcasim::tools::slurm
