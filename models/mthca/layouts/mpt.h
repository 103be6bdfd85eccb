#pragma once

#include <bit>
#include <cstdint>

#include "models/mellanox/segments.h"
#include "models/mthca/chip.h"

// The memory protection table (MPT).
namespace hcasim::mthca {

using mellanox::MttEntry;

// Inside the card, a key has the entry's index in its low bits and a tag above them. Tavor shows
// programs just that. Arbel turns it left by 8 bits.
constexpr std::uint32_t internal_key(Chip chip, hca::Key key) {
  return chip == Chip::tavor ? raw(key) : std::rotr(raw(key), 8);
}
constexpr hca::Key visible_key(Chip chip, std::uint32_t internal) {
  return hca::Key{chip == Chip::tavor ? internal : std::rotl(internal, 8)};
}
constexpr std::uint32_t key_index(Chip chip, hca::Key key) {
  return internal_key(chip, key) % key_table.entries;
}

// One of the firmware's entries, which lets the kernel's QPs name memory by its bus address.
constexpr hca::Key dma_key(Chip chip) { return visible_key(chip, 2); }

enum class MptOwner : std::uint8_t { hardware = 0x0, software = 0xf };

struct MptEntry : sim::Layout<MptEntry, 0x40> {
  static constexpr std::uint8_t log_smallest_page = 12;

  using owner = Bits<MptOwner, 0x00, 31, 28>;
  using mio = Flag<0x00, 17>;
  using remote_atomic = Flag<0x00, 14>;
  using remote_write = Flag<0x00, 13>;
  using remote_read = Flag<0x00, 12>;
  using local_write = Flag<0x00, 11>;
  using local_read = Flag<0x00, 10>;
  using physical = Flag<0x00, 9>;  // no MTT: addresses are bus addresses
  using region = Flag<0x00, 8>;
  using log_pages = Bits<std::uint8_t, 0x04, 4, 0>;  // the page size, in the smallest pages
  using key = Bits<std::uint32_t, 0x08>;             // internal
  using pd = Bits<hca::Pd, 0x0c, 23, 0>;
  using start = Quad<std::uint64_t, 0x10>;
  using length = Quad<std::uint64_t, 0x18>;
  using mtt_offset = Quad<std::uint64_t, 0x2c>;  // bytes into the translation table
};

}  // namespace hcasim::mthca
