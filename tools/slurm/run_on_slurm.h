#pragma once

#include "tools/base/status.h"
#include "tools/sweep/plan.h"
#include "tools/sweep/run_arguments.h"

namespace hcasim::tools {

// `hcasim run --slurm`: runs the plan's shards as job arrays, and merges them. However it ends,
// short of SIGKILL, it cancels its jobs.
ExitStatus run_on_slurm(const RunArguments& arguments, const Plan& plan);

}  // namespace hcasim::tools
