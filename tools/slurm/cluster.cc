#include "tools/slurm/cluster.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace hcasim::tools::slurm {

// A state that is not known here counts as alive, so that no shard runs twice at once.
bool Task::has_ended() const {
  static constexpr auto final_states = std::to_array<std::string_view>(
      {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
       "PREEMPTED", "REVOKED", "TIMEOUT"});
  return std::ranges::count(final_states, state) > 0;
}

}  // namespace hcasim::tools::slurm
