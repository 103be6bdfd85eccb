#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tools/sweep/run_arguments.h"

namespace hcasim::tools::slurm {

// The command line of `run --slurm`, dealt out to those who act on it.
struct Options {
  std::optional<unsigned> shards;
  unsigned retries = 3;
  std::vector<std::string> for_sbatch;
  std::vector<std::string> for_tasks;  // those that shape a point's result
};

// Throws UsageError.
Options read_options(const RunArguments& arguments);

// Never more than there are points. A resumed sweep keeps the number that it had `earlier`, and
// another is a UsageError.
unsigned choose_shards(std::optional<unsigned> wanted, std::size_t points,
                       std::optional<unsigned> earlier = std::nullopt);

}  // namespace hcasim::tools::slurm
