#pragma once

#include <cstdint>
#include <map>

#include "sim/time.h"

namespace hcasim::sim {

// A distribution of times, in bounded memory. The mean is exact. Percentiles come from buckets
// no wider than 1 part in 8,192, and are exact when a bucket's samples are all equal.
class Distribution {
 public:
  void add(Time sample);

  std::uint64_t count() const { return count_; }
  double mean_us() const;
  // By nearest rank. Zero when there are no samples.
  double percentile_us(double percent) const;

 private:
  struct Bucket {
    std::uint64_t count = 0;
    long double total_ps = 0;
  };

  std::map<std::uint64_t, Bucket> buckets_;
  std::uint64_t count_ = 0;
  long double total_ps_ = 0;
};

}  // namespace hcasim::sim
