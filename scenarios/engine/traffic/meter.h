#pragma once

#include <cstdint>

#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario_traffic.h"
#include "sim/statistics.h"
#include "sim/time.h"

namespace hcasim::scenarios {
class System;
}

namespace hcasim::scenarios::traffic {

struct Measurements {
  Metrics metrics() const;

  std::uint32_t size = 0;
  Time elapsed{};
  sim::Distribution latencies;
  std::uint64_t packet_hops = 0;
};

// Counts the requests of all nodes together. The first to complete are the warm-up.
class Meter {
 public:
  Meter(System& system, const TrafficSettings& settings);

  // Both are called from a thread.
  void start();
  void count_completion(Time posted_at);

  // Once the system has run.
  Metrics metrics();
  const sim::Distribution& latencies() const { return measured_.latencies; }

 private:
  System& system_;
  std::uint64_t warmup_left_;
  Time began_{};
  std::uint64_t forwarded_before_ = 0;
  Measurements measured_;
};

}  // namespace hcasim::scenarios::traffic
