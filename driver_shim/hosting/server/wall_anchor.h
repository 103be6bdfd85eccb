#pragma once

#include <algorithm>
#include <chrono>

#include "sim/time.h"

namespace hcasim::hosting {

// An instant in both simulated and real time, from which the two go on at the same rate.
class WallAnchor {
 public:
  using WallClock = std::chrono::steady_clock;

  explicit WallAnchor(Time simulated) : simulated_{simulated} {}

  Time simulated() const { return simulated_; }
  Time reached() const { return simulated_ + (WallClock::now() - real_); }
  // How long it is, really, until simulated time may reach `time`.
  WallClock::duration left_until(Time time) const {
    return std::chrono::ceil<WallClock::duration>(std::max(time - reached(), Time{0}));
  }

 private:
  Time simulated_;
  WallClock::time_point real_ = WallClock::now();
};

}  // namespace hcasim::hosting
