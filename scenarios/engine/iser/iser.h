#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver_shim/verbs/work.h"
#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario_workloads.h"
#include "sim/probe.h"

namespace hcasim::scenarios {

class System;

// What one end of an iSER session posts with one doorbell, from its first command on.
struct ChainPosted {
  hca::Lid lid;
  std::span<const verbs::SendRequest> requests;
};

// Runs the `iser` workload on a system that has not run yet. docs/invalidation.md describes it.
PointResult run_iser(System& system, const IserSettings& settings,
                     const sim::Probe<ChainPosted>& posts = {});
// Those that it adds to the metrics of every run.
std::vector<std::string> iser_metric_names();

}  // namespace hcasim::scenarios
