#pragma once

#include <optional>

#include "sim/time_window.h"
#include "tools/command/point_pool.h"
#include "tools/command/run.h"
#include "tools/sweep/shard.h"

namespace hcasim::tools {

// The options of `run` that need parsing.
struct RunSettings {
  Pool pool;
  std::optional<Shard> shard;
  sim::TimeWindow trace_window;
};

// Throws UsageError for a bad value, or for options that do not go together.
RunSettings read_run_settings(const RunArguments& arguments);

}  // namespace hcasim::tools
