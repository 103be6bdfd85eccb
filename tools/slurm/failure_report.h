#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/slurm/supervisor.h"

namespace hcasim::tools::slurm {

// Names the shards that were given up, and quotes the end of the first few logs.
std::string describe_failure(const std::vector<AbandonedShard>& abandoned, unsigned shards,
                             const std::filesystem::path& log_folder);

}  // namespace hcasim::tools::slurm
