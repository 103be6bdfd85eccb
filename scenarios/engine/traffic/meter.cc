#include "scenarios/engine/traffic/meter.h"

#include "scenarios/engine/system.h"

namespace hcasim::scenarios::traffic {

Metrics Measurements::metrics() const {
  const auto messages = static_cast<double>(latencies.count());
  const double rate_mops = elapsed > Time{} ? messages / to_microseconds(elapsed) : 0;
  return {{"message_rate_mops", rate_mops},
          {"bandwidth_gbps", rate_mops * size * 8 / 1000},
          {"latency_mean_us", latencies.mean_us()},
          {"latency_median_us", latencies.percentile_us(50)},
          {"latency_p99_us", latencies.percentile_us(99)},
          {"packet_hops", static_cast<double>(packet_hops)}};
}

Meter::Meter(System& system, const TrafficSettings& settings)
    : system_{system},
      warmup_left_{settings.warmup * settings.from.size()},
      measured_{.size = settings.size} {}

void Meter::start() {
  system_.restart_metrics();
  began_ = sim::now();
  forwarded_before_ = system_.network().packets_forwarded();
}

void Meter::count_completion(Time posted_at) {
  if (warmup_left_ > 0) {
    if (--warmup_left_ == 0) start();
    return;
  }
  const Time now = sim::now();
  measured_.latencies.add(now - posted_at);
  measured_.elapsed = now - began_;
}

// A packet crosses one link as it leaves its card, and one more for each switch.
Metrics Meter::metrics() {
  measured_.packet_hops =
      system_.counters().packets() + system_.network().packets_forwarded() - forwarded_before_;
  return measured_.metrics();
}

}  // namespace hcasim::scenarios::traffic
