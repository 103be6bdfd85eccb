#pragma once

#include <cstdint>
#include <optional>

#include "sim/bytes.h"

// What the disk holds: a function of the byte's position, so it needs no storage. No two of its
// 8-byte words are equal and every I/O has blocks of its own, so stale or misplaced data shows.
namespace hcasim::scenarios::iser {

void fill_pattern(Bytes data, std::uint64_t position);
// The index of the first byte that differs from the disk's at `position`.
std::optional<std::size_t> find_mismatch(ConstBytes data, std::uint64_t position);

}  // namespace hcasim::scenarios::iser
