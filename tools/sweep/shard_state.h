#pragma once

#include <cstddef>
#include <filesystem>

#include "tools/sweep/plan.h"
#include "tools/sweep/shard.h"

namespace hcasim::tools {

struct ShardState {
  std::size_t done = 0;  // points
  bool complete = false;
  bool any_cut_short = false;  // such a point counts as done, but --resume would run it again
};

// How far a shard of the plan has got in `folder`. What another run or build left there counts for
// nothing. It only reads, and is safe while the shard runs.
ShardState shard_state(const Plan& plan, Shard shard, const std::filesystem::path& folder);

}  // namespace hcasim::tools
