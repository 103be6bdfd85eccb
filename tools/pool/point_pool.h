#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>

#include "scenarios/engine/results.h"
#include "tools/pool/point_limits.h"

namespace hcasim::tools {

struct PointEnd {
  scenarios::PointResult result;
  // It threw, crashed or passed a limit, which it might not do another time.
  bool cut_short = false;
};

// What a task throws to end the whole run, since the other points would fare no better.
class FatalPointError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Pool {
  unsigned jobs = 1;
  PointLimits limits;
};

using PointTask = std::function<scenarios::PointResult(std::size_t index)>;
using PointSink = std::function<void(std::size_t index, scenarios::PointResult result)>;
using PointEndSink = std::function<void(std::size_t index, PointEnd end)>;

// The cores that this process may use.
unsigned available_cores();

// Runs `task` for each index below `count`, each in a child process of its own and `pool.jobs` at
// a time, and hands results to `sink` as they come. A task that is cut short gives a failed result,
// and disturbs no other. No child outlives this call, or this process.
// `heartbeat` is called whenever there is news, and at least once a second.
// Throws FatalPointError or, within an InterruptionScope, Interrupted.
void run_in_children(std::size_t count, const Pool& pool, const PointTask& task,
                     const PointEndSink& sink, const std::function<void()>& heartbeat = {});

// The same, with no limits.
void run_in_children(std::size_t count, unsigned jobs, const PointTask& task, const PointSink& sink,
                     const std::function<void()>& heartbeat = {});

}  // namespace hcasim::tools
