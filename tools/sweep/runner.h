#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include "scenarios/engine/run_point.h"
#include "tools/pool/point_pool.h"
#include "tools/pool/progress_display.h"
#include "tools/sweep/plan.h"
#include "tools/sweep/store.h"

namespace hcasim::tools {

// Gets the results of a plan's points: from the store if it has them, and otherwise by simulating.
class PointRunner {
 public:
  // `make_way` takes the progress line off the terminal, for a sink that has something to print.
  using Sink = std::function<void(std::size_t point, scenarios::PointResult result,
                                  const std::function<void()>& make_way)>;

  PointRunner(const Plan& plan, PointStore& store, const Pool& pool, std::filesystem::path out,
              const sim::TimeWindow& trace_window);

  void run(const std::vector<std::size_t>& points, const Sink& sink);

 private:
  scenarios::PointResult simulate(std::size_t point, const ProgressDisplay& progress) const;

  const Plan& plan_;
  PointStore& store_;
  Pool pool_;
  std::filesystem::path out_;
  sim::TimeWindow trace_window_;
};

}  // namespace hcasim::tools
