#pragma once

#include <cstdint>

#include "models/hca/key_entry.h"
#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4 {

// An entry that the card does not own, that is blank, or whose page size is impossible is invalid.
hca::KeyEntry decode_mpt(const MptEntry& mpt);
MptEntry encode_mpt(const hca::KeyEntry& entry);

// Where a region starts in its first page. Linux leaves `extra` at 0, so that the region's address
// decides. A zero-based window needs it.
constexpr std::uint32_t offset_in_page(std::uint64_t start, std::uint64_t extra,
                                       std::uint32_t log_page_bytes) {
  return static_cast<std::uint32_t>((start + extra) & ((std::uint64_t{1} << log_page_bytes) - 1));
}

}  // namespace hcasim::mlx4
