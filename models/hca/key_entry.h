#pragma once

#include <cstdint>

#include "models/hca/types.h"

namespace hcasim::hca {

enum class KeyState : std::uint8_t {
  invalid,  // never allocated, or deregistered
  free,     // allocated, and reaching no memory
  valid,
};

enum class KeyKind : std::uint8_t { region, window_type_1, window_type_2 };

// Where consecutive bytes lie in host memory, by way of the translation table (MTT).
struct PageList {
  std::uint64_t first_translation = 0;  // counted in entries
  std::uint32_t first_byte_offset = 0;  // of byte 0, within the first page
  std::uint8_t page_shift = 12;
  // The entries are a root: each holds the index of a leaf, a run of `leaf_entries` translations.
  bool two_level = false;
  std::uint32_t pages_skipped = 0;  // of the leaves, by a window that starts part of the way in

  static constexpr std::uint32_t leaf_entries = 512;
};

// One entry of the key table (MPT), whatever its layout on a given card.
struct KeyEntry {
  KeyState state = KeyState::invalid;
  KeyKind kind = KeyKind::region;
  Key key{};
  Pd pd{};
  Access access = Access::none;
  std::uint64_t start = 0;  // the address by which users name byte 0
  std::uint64_t length = 0;

  PageList pages;
  // A physical entry has no page list: the bus address is the user's address plus `bus_offset`.
  bool physical = false;
  std::uint64_t bus_offset = 0;

  // Regions.
  bool fast_register = false;  // also what lets a region be invalidated
  std::uint32_t max_pages = 0;
  bool zero_based = false;
  std::uint32_t windows = 0;  // how many are bound to it

  // Windows. An unbound type 1 window is valid, with no length.
  Key parent{};
  Qpn qpn{};  // that a type 2 window was bound through

  bool is_window() const { return kind != KeyKind::region; }
  bool is_bound_window() const { return is_window() && state == KeyState::valid && length != 0; }
};

}  // namespace hcasim::hca
