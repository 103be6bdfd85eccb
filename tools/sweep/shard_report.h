#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tools/sweep/plan.h"
#include "tools/sweep/shard.h"

namespace hcasim::tools {

// What a shard prints. It has no tables, since it lacks most of their rows. `failures` has the
// first failure of each point that has one.
std::string shard_report(const Plan& plan, Shard shard,
                         const std::map<std::size_t, std::string>& failures);

}  // namespace hcasim::tools
