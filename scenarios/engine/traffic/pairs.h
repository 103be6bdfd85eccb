#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/engine/scenario_traffic.h"

namespace hcasim::scenarios::traffic {

struct Pair {
  NodeIndex requester;
  NodeIndex responder;
  bool operator==(const Pair&) const = default;
};

// Who sends requests to whom, in the order of `from`. No node is its own peer.
std::vector<Pair> pairs_of(const TrafficSettings& settings, std::uint64_t seed);

}  // namespace hcasim::scenarios::traffic
