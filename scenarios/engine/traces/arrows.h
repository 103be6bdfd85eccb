#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "scenarios/engine/traces/timeline_writer.h"
#include "sim/span.h"

namespace hcasim::scenarios::traces {

// Finds the slice from which a request came to each next one. Nothing says when a request is
// over, so it forgets those that it has not heard of for longest, and its memory is bounded.
class Arrows {
 public:
  using Slice = TimelineWriter::Slice;

  struct Neighbours {
    std::optional<Slice> before;
    std::optional<Slice> after;
  };

  // Remembers the span's slice, and returns those of the earlier spans that it should be joined to.
  Neighbours add(const sim::Span& span, const Slice& slice);

 private:
  static constexpr std::size_t stops_for_each_request = 128;
  static constexpr std::size_t stops_in_a_generation = 100'000;

  struct Stop {
    Slice slice;
    sim::Step step;
    sim::Leg leg;
  };
  using Generation = std::unordered_map<sim::WorkId, std::vector<Stop>>;

  static bool may_lead_to(const Stop& earlier, const Stop& later);
  std::vector<Stop>& stops_of(sim::WorkId work);

  Generation young_;
  Generation old_;
  std::size_t young_stops_ = 0;
};

}  // namespace hcasim::scenarios::traces
