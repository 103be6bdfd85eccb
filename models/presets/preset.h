#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/config.h"
#include "models/presets/parameters.h"
#include "sim/names.h"

namespace hcasim::presets {

enum class Origin { published, fitted, assumed };
sim::Names<Origin> names(Origin);

// A parameter's value, as a scenario would spell it, and where it comes from.
struct Setting {
  std::string_view parameter;
  std::string_view value;
  Origin origin;
  std::string_view basis;  // the source; for an assumed value, any reason there is
  // The ends of an assumed value's plausible range.
  std::string_view low;
  std::string_view high;
};

constexpr Setting published(std::string_view parameter, std::string_view value,
                            std::string_view source) {
  return {parameter, value, Origin::published, source, {}, {}};
}

constexpr Setting fitted(std::string_view parameter, std::string_view value,
                         std::string_view measurement) {
  return {parameter, value, Origin::fitted, measurement, {}, {}};
}

constexpr Setting assumed(std::string_view parameter, std::string_view value, std::string_view low,
                          std::string_view high, std::string_view reason = {}) {
  return {parameter, value, Origin::assumed, reason, low, high};
}

// What a card can do, for refusing a scenario before it runs.
struct Abilities {
  bool is_iwarp() const { return links.front() == fabric::LinkKind::ethernet_10g; }

  std::vector<fabric::LinkKind> links;
  std::uint32_t max_mtu = 0;
  std::uint32_t max_queue_pairs = 0;
  std::uint32_t max_keys = 0;
  std::uint32_t max_queue_depth = 0;
  std::uint32_t max_srqs = 0;
  std::uint32_t max_srq_depth = 0;
  std::uint32_t max_inline_bytes = 0;
  std::uint32_t max_fast_reg_pages = 0;
  std::uint64_t max_message_bytes = 0;
  bool windows = false;  // type 2 also needs the `memory_extensions` parameter
  bool read_with_invalidate = false;
  bool fmr = false;
  bool memory_extensions = true;  // whether the parameter of that name may be true
  bool atomics = true;
  bool immediates = true;
  bool linked_receives = false;  // the card follows the links between receive WQEs
};

// A front end, and the driver that goes with it. The two InfiniHosts share theirs, in two modes.
enum class Family { mlx4, tavor, arbel, i40iw };

struct Preset {
  std::string_view name;
  std::string_view title;
  Family family;
  std::string_view device_prefix;
  Abilities abilities;
  std::span<const Setting> settings;
  bool uncalibrated = false;  // no timing of the card is published, and its results say so

  NodeConfig config() const;
  // What Linux calls a machine's cards of this kind, counting from 0.
  std::string device_name(std::size_t index) const {
    return std::string{device_prefix} + std::to_string(index);
  }
};

const Preset& connectx3();
const Preset& tavor();
const Preset& arbel();
const Preset& x722();
std::span<const Preset* const> all_presets();
// Ignores letter case. Null if there is none.
const Preset* find_preset(std::string_view name);

std::span<const Setting> fabric_settings();
fabric::Config default_fabric();

}  // namespace hcasim::presets
