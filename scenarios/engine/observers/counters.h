#pragma once

#include <cstdint>

#include "models/hca/events.h"
#include "scenarios/engine/results.h"

namespace hcasim::scenarios {

// The metrics that every run has, summed over its cards.
class Counters {
 public:
  // The probes must not emit once the counters are gone.
  void watch(hca::Probes& probes);
  void restart() { *this = {}; }
  Metrics metrics(Time elapsed) const;
  std::uint64_t packets() const { return packets_; }

 private:
  void count(const hca::PacketSent& packet);
  void count(const hca::KeyChanged& key);
  void count(const hca::CacheMissed& miss);

  std::uint64_t packets_ = 0;
  std::uint64_t retransmits_ = 0;
  std::uint64_t local_invalidates_ = 0;
  std::uint64_t remote_invalidates_ = 0;
  std::uint64_t qp_cache_misses_ = 0;
  std::uint64_t mpt_cache_misses_ = 0;
  std::uint64_t mtt_cache_misses_ = 0;
};

}  // namespace hcasim::scenarios
