#include "tools/command/run_settings.h"

#include <fmt/format.h>

#include "sim/units.h"
#include "tools/base/status.h"

namespace hcasim::tools {
namespace {

void check_combination(const RunArguments& arguments) {
  if (arguments.sensitivity && (arguments.shard || arguments.slurm)) {
    throw UsageError{
        fmt::format("--sensitivity cannot go with {}: it chooses its runs from the results of all "
                    "points, so it needs them on one machine",
                    arguments.shard ? "--shard" : "--slurm")};
  }
  if (arguments.shard && arguments.baseline) {
    throw UsageError{
        "--baseline cannot go with --shard, which has only some points: give it to hcasim merge"};
  }
  if (arguments.trace_window && !arguments.vcd && !arguments.timeline) {
    throw UsageError{"--trace-window needs --vcd or --timeline"};
  }
}

sim::TimeWindow read_trace_window(const std::string& text) {
  try {
    return sim::parse_time_window(text);
  } catch (const sim::BadValue& error) {
    throw UsageError{fmt::format("--trace-window: {}", error.what())};
  }
}

}  // namespace

RunSettings read_run_settings(const RunArguments& arguments) {
  check_combination(arguments);
  RunSettings settings{.pool = {.jobs = arguments.jobs.value_or(available_cores()),
                                .limits = {.stall = default_stall_limit}}};
  PointLimits& limits = settings.pool.limits;
  if (arguments.timeout) limits.timeout = parse_time_limit("--timeout", *arguments.timeout);
  if (arguments.stall_limit) {
    limits.stall = parse_time_limit("--stall-limit", *arguments.stall_limit);
  }
  if (arguments.shard) settings.shard = parse_shard(*arguments.shard);
  if (arguments.trace_window) settings.trace_window = read_trace_window(*arguments.trace_window);
  return settings;
}

}  // namespace hcasim::tools
