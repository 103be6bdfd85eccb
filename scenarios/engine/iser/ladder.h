#pragma once

#include <cstdint>
#include <map>

#include "scenarios/engine/iser/critical_path.h"
#include "scenarios/engine/results.h"

namespace hcasim::scenarios::iser {

// Keeps one I/O's path for each narrow band of latency, since the median is known only at the end.
// Its memory depends on how widely the latencies spread, and not on their number.
class PathSamples {
 public:
  // Where to record the path of an I/O with this latency. Null, nearly always, if it is not wanted.
  Path* place_for(Time latency);
  // The path whose latency is nearest. There must be one.
  const Path& nearest(double latency_us) const;

 private:
  struct Band {
    std::uint64_t ios = 0;
    Time latency{};
    Path path;
  };

  std::map<std::uint64_t, Band> bands_;  // by their lower ends
};

Ladder draw_ladder(const Path& path, std::uint16_t target_lid);

}  // namespace hcasim::scenarios::iser
