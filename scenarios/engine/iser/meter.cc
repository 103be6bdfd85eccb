#include "scenarios/engine/iser/meter.h"

namespace hcasim::scenarios::iser {

void Meter::add(const FinishedIo& io) {
  if (started_ == never) return;
  latency_.add(io.completed - io.submitted);
  for (const sim::Name<Part>& part : names(Part{})) {
    parts_ps_[raw(part.value)] += static_cast<long double>(io.parts[part.value].count());
  }
  ++mappings_[raw(io.mapping)];
  bytes_ += io.bytes;
  last_completed_ = io.completed;
  if (io.key) exposures_[io.initiator].on_io_completed(*io.key, io.completed);
}

std::vector<std::string> Meter::metric_names() {
  return {"latency_mean_us", "latency_p50_us",   "latency_p99_us",      "iops",
          "bandwidth_gbps",  "initiator_cpu_us", "key_exposure_mean_us"};
}

Metrics Meter::metrics(Time end_of_run) const {
  const auto count = static_cast<double>(ios());
  const double elapsed_us = to_microseconds(last_completed_ - started_);
  double exposure_us = 0;
  for (const KeyExposure& exposure : exposures_) exposure_us += exposure.total_us(end_of_run);
  return {{"latency_mean_us", latency_.mean_us()},
          {"latency_p50_us", latency_.percentile_us(50)},
          {"latency_p99_us", latency_.percentile_us(99)},
          {"iops", count * 1e6 / elapsed_us},
          {"bandwidth_gbps", static_cast<double>(bytes_) * 8e-3 / elapsed_us},
          {"initiator_cpu_us", to_microseconds(cpu_time_) / count},
          {"key_exposure_mean_us", exposure_us / count}};
}

Metrics Meter::breakdown_us() const {
  Metrics means;
  for (const sim::Name<Part>& part : names(Part{})) {
    const long double mean_ps = parts_ps_[raw(part.value)] / static_cast<long double>(ios());
    means.push_back({std::string{part.text}, static_cast<double>(mean_ps / 1e6L)});
  }
  return means;
}

}  // namespace hcasim::scenarios::iser
