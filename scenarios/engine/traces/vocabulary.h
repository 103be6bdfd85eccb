#pragma once

#include <cstdint>
#include <string_view>

#include "models/hca/events.h"
#include "models/host/host.h"
#include "sim/span.h"

// What traces and ladders call the things that models state.
namespace hcasim::scenarios::traces {

// A node's tracks in a timeline, from top to bottom.
enum class Track : std::uint8_t {
  cpu,
  pcie_mmio,
  pcie_read,
  pcie_write,
  doorbell,
  wqe_fetch,
  ordering,
  keys,
  requester,
  reply,
  transmit,
  port,
  wire,
  receive,
  caches,
  retire,
  flush,
  completion,
  events,
  key_changes,
  qp_states,
};
inline constexpr std::uint32_t track_count = raw(Track::qp_states) + 1;

struct StepName {
  std::string_view label;
  Track track;
};

StepName describe(sim::Step step);
Track track_of(hca::Block stage);

std::string_view label_of(Track track);
std::string_view label_of(sim::Activity activity);
std::string_view label_of(host::CpuTask task);
std::string_view label_of(hca::KeyChange change);

}  // namespace hcasim::scenarios::traces
