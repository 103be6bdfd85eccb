#pragma once

#include <cstdint>
#include <optional>

#include "sim/bytes.h"

// The data that workloads move: a function of the byte's position, so it needs no storage. No two
// of its 8-byte words are equal, so stale or misplaced data shows.
namespace hcasim::scenarios {

void fill_pattern(Bytes data, std::uint64_t position);
// The index of the first byte that differs from the pattern's at `position`.
std::optional<std::size_t> find_mismatch(ConstBytes data, std::uint64_t position);

}  // namespace hcasim::scenarios
