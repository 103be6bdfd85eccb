#pragma once

#include <string_view>

#include "sim/time.h"

namespace hcasim::sim {

// A stretch of simulated time. It includes `from`, and ends just before `to`.
struct TimeWindow {
  Time from{0};
  Time to = never;

  bool contains(Time time) const { return time >= from && time < to; }
  bool overlaps(Time begin, Time end) const { return begin < to && end > from; }
  bool operator==(const TimeWindow&) const = default;
};

// "10us..25us", "10us.." or "..25us". Throws BadValue.
TimeWindow parse_time_window(std::string_view text);

}  // namespace hcasim::sim
