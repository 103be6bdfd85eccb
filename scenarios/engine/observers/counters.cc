#include "scenarios/engine/observers/counters.h"

namespace hcasim::scenarios {

void Counters::watch(hca::Probes& probes) {
  const auto counter = [this](const auto& event) { this->count(event); };
  probes.packet_sent.attach(counter);
  probes.key_changed.attach(counter);
  probes.cache_missed.attach(counter);
}

Metrics Counters::metrics(Time elapsed) const {
  return {
      {"simulated_us", to_microseconds(elapsed)},
      {"packets", static_cast<double>(packets_)},
      {"retransmits", static_cast<double>(retransmits_)},
      {"local_invalidates", static_cast<double>(local_invalidates_)},
      {"remote_invalidates", static_cast<double>(remote_invalidates_)},
      {"qp_cache_misses", static_cast<double>(qp_cache_misses_)},
      {"mpt_cache_misses", static_cast<double>(mpt_cache_misses_)},
      {"mtt_cache_misses", static_cast<double>(mtt_cache_misses_)},
  };
}

void Counters::count(const hca::PacketSent& packet) {
  ++packets_;
  if (packet.retransmission) ++retransmits_;
}

void Counters::count(const hca::KeyChanged& key) {
  if (key.change == hca::KeyChange::invalidated_locally) ++local_invalidates_;
  if (key.change == hca::KeyChange::invalidated_remotely) ++remote_invalidates_;
}

void Counters::count(const hca::CacheMissed& miss) {
  switch (miss.cache) {
    case hca::CacheKind::qp_context: ++qp_cache_misses_; break;
    case hca::CacheKind::mpt: ++mpt_cache_misses_; break;
    case hca::CacheKind::mtt: ++mtt_cache_misses_; break;
  }
}

}  // namespace hcasim::scenarios
