#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "tools/pool/point_limits.h"

namespace hcasim::tools {

// Holds one point's process to its limits. It is made before the fork, and works on both sides.
//
// A crowded machine must not make a point look stuck, or the job count could change a result. So a
// stall is counted in the processor time that the point gets, or else in the time for which it
// asks for none. Waiting for a core or for the disk does not count.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds look_interval{200};

  explicit Watchdog(PointLimits limits);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // In the child: from now on a timer shows the parent its simulated time.
  void start_pulse() const;

  // In the parent: the point's failure, once it has passed a limit. That names the limit and no
  // measured time, so that it is the same in every run.
  std::optional<std::string> look(pid_t child);

 private:
  void count_stall(pid_t child, WallTime interval);

  PointLimits limits_;
  std::atomic<std::int64_t>* pulse_;  // in memory that the child shares
  std::int64_t last_pulse_ = 0;
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  WallTime processor_time_{};
  WallTime ran_for_{};
  WallTime stalled_for_{};
};

}  // namespace hcasim::tools
