#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/hca/types.h"
#include "scenarios/engine/scenario_indices.h"
#include "scenarios/engine/scenario_location.h"
#include "scenarios/engine/scenario_steps.h"
#include "sim/names.h"

namespace hcasim::scenarios {

struct PdSpec {
  std::string name;  // empty for the one that a node's objects share by default
  NodeIndex node{};
};

// What every object of a script has. Regions, fast regions and windows share one set of names.
struct ObjectSpec {
  std::string name;
  Location location;
  NodeIndex node{};
  PdIndex pd{};
};

struct SrqSpec : ObjectSpec {
  std::uint32_t depth = 1024;
  std::uint32_t limit = 0;  // one srq_limit_reached comes when fewer receives are left
};

struct QpSpec : ObjectSpec {
  QpIndex peer{};  // whose peer is this one; it may be on the same node, or be this very QP
  std::uint8_t timeout = 14;
  std::uint8_t retry_count = 7;
  std::uint8_t rnr_retry = 7;
  std::uint8_t min_rnr_timer = 12;
  std::uint32_t depth = 1024;    // of the send queue, and of the receive queue
  std::uint32_t max_inline = 0;  // the longest inline post that the script makes to it
  std::optional<SrqIndex> srq;   // on its node, in place of a receive queue of its own
};

enum class RegionKind { ordinary, physical };
sim::Names<RegionKind> names(RegionKind);

struct RegionSpec : ObjectSpec {
  std::uint64_t size = 0;  // never 0
  hca::Access access = hca::Access::local_write;
  std::uint8_t fill = 0;
  RegionKind kind = RegionKind::ordinary;
};

struct FastRegionSpec : ObjectSpec {
  std::uint32_t max_pages = 0;
};

struct WindowSpec : ObjectSpec {
  hca::WindowType type = hca::WindowType::two;
};

struct Script {
  std::vector<PdSpec> pds;
  std::vector<SrqSpec> srqs;
  std::vector<QpSpec> queue_pairs;
  std::vector<RegionSpec> regions;
  std::vector<FastRegionSpec> fast_regions;
  std::vector<WindowSpec> windows;
  std::vector<Step> steps;

  const ObjectSpec& object(const KeyOwner& owner) const;
};

}  // namespace hcasim::scenarios
