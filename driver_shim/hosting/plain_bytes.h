#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "sim/bytes.h"

// The structures of the kernel's interfaces, to and from bytes in the host's order.
namespace hcasim::hosting {

template <typename Plain>
ConstBytes bytes_of(const Plain& value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

// What `bytes` is too short to hold reads as zero, as when an older library sends an older form.
template <typename Plain>
Plain from_bytes(ConstBytes bytes) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  Plain value{};
  if (!bytes.empty()) std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

inline bool is_zero(ConstBytes bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

}  // namespace hcasim::hosting
