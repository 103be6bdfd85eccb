#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/types.h"
#include "models/i40iw/layouts/words.h"

// STags, and the lists of their pages (PBLs).
namespace hcasim::i40iw {

enum class Rights : std::uint8_t {
  none = 0,
  local_read = 1,
  local_write = 2,
  remote_read = 4,
  remote_write = 8,
  bind = 16,
};
// The card has no atomics, so it has no such right.
Rights rights_of(hca::Access access);
hca::Access access_of(Rights rights);
constexpr Rights with_local_read(Rights rights) {
  return static_cast<Rights>(raw(rights) | raw(Rights::local_read));
}

enum class PblLevel : std::uint8_t {
  none = 0,  // contiguous memory, named by its address
  flat = 1,
  two_level = 3,  // each entry of the root is the index of a leaf
};

enum class PageSize : std::uint8_t { small = 0, large = 1 };
inline constexpr std::uint8_t log_small_page = 12;
inline constexpr std::uint8_t log_large_page = 21;

constexpr std::optional<PageSize> page_size_of(std::uint8_t log_bytes) {
  if (log_bytes == log_small_page) return PageSize::small;
  if (log_bytes == log_large_page) return PageSize::large;
  return std::nullopt;
}

struct Pble : Words<Pble, 8> {
  using value = Quad<std::uint64_t, 0>;
};

}  // namespace hcasim::i40iw
