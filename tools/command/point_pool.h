#pragma once

#include <cstddef>
#include <functional>

#include "scenarios/engine/results.h"

namespace hcasim::tools {

using PointTask = std::function<scenarios::PointResult(std::size_t index)>;
using PointSink = std::function<void(std::size_t index, scenarios::PointResult result)>;

// The cores that this process may use.
unsigned available_cores();

// Runs `task` for each index below `count`, each in a child process of its own and `jobs` at a
// time, and hands results to `sink` as they come. A task that throws or crashes gives a failed
// result, and disturbs no other. No child outlives this call, or this process.
// `heartbeat` is called whenever there is news, and at least once a second.
void run_in_children(std::size_t count, unsigned jobs, const PointTask& task, const PointSink& sink,
                     const std::function<void()>& heartbeat = {});

}  // namespace hcasim::tools
