#pragma once

#include <cstdint>

#include "scenarios/engine/scenario_traffic.h"

namespace hcasim::scenarios {

// How many nodes of each kind one node deals with.
struct TrafficPeers {
  std::uint64_t responders = 0;
  std::uint64_t requesters = 0;
};

// What the traffic workload takes of one node's card. Pages are counted as a driver allots their
// translations: a power of two for each region or queue.
struct TrafficNeeds {
  std::uint64_t pages() const { return region_pages + buffer_pages + queue_pages; }

  std::uint64_t keys = 0;
  std::uint64_t receive_cq_entries = 0;  // of the busiest thread
  std::uint64_t region_pages = 0;
  std::uint64_t buffer_pages = 0;  // the threads' own
  std::uint64_t queue_pages = 0;   // an estimate, since each provider lays out its own rings
};

TrafficNeeds traffic_needs(const TrafficSettings& settings, TrafficPeers peers);

}  // namespace hcasim::scenarios
