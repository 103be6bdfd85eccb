#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "scenarios/engine/scenario_location.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::tools::calibrate {

// What perftest was asked to do. A setting that its output does not show has its default.
struct Trial {
  bool is_bandwidth() const { return measures_bandwidth(test); }
  auto operator<=>(const Trial&) const = default;

  scenarios::PerftestKind test{};
  std::optional<std::uint32_t> mtu;
  std::optional<std::uint32_t> inline_size;
  std::optional<std::uint32_t> tx_depth;
  std::optional<std::uint32_t> rx_depth;
  std::optional<std::uint32_t> cq_moderation;
  std::optional<std::uint32_t> post_list;
  std::uint32_t size = 0;  // last, so that a sweep's rows sort together
};

// One row of perftest's output.
struct Measurement {
  scenarios::Location location;
  Trial trial;
  std::uint64_t iterations = 0;
  double value = 0;  // the typical latency in microseconds, or the average bandwidth in Gb/s
  bool from_server = false;
};

}  // namespace hcasim::tools::calibrate
