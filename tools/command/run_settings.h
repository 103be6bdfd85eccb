#pragma once

#include <optional>

#include "sim/time_window.h"
#include "tools/pool/point_pool.h"
#include "tools/sweep/run_arguments.h"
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
