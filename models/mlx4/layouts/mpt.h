#pragma once

#include <bit>
#include <cstdint>

#include "models/hca/types.h"
#include "models/mellanox/segments.h"
#include "sim/layout.h"

// The memory protection table (MPT) and the memory translation table (MTT).
namespace hcasim::mlx4 {

using mellanox::MttEntry;

// The card's form of a key has the tag on top. Its low bits select the MPT entry.
constexpr std::uint32_t index_of(hca::Key key) { return std::rotr(raw(key), 8); }
constexpr hca::Key key_of(std::uint32_t index) { return hca::Key{std::rotl(index, 8)}; }

enum class MptStatus : std::uint8_t { hardware = 0x0, free = 0x3, software = 0xf };

struct MptEntry : sim::Layout<MptEntry, 0x40> {
  static constexpr std::uint8_t local_and_remote = 3;  // for `invalidation`

  using status = Bits<MptStatus, 0x00, 31, 28>;
  using mio = Flag<0x00, 17>;
  using bind = Flag<0x00, 15>;
  using remote_atomic = Flag<0x00, 14>;
  using remote_write = Flag<0x00, 13>;
  using remote_read = Flag<0x00, 12>;
  using local_write = Flag<0x00, 11>;
  using local_read = Flag<0x00, 10>;
  using physical = Flag<0x00, 9>;  // no MTT: bus address = virtual address + mtt_offset
  using region = Flag<0x00, 8>;    // otherwise a window
  using qpn = Bits<hca::Qpn, 0x04, 31, 8>;
  using bound_to_qp = Flag<0x04, 7>;        // a type 2 window
  using index = Bits<std::uint32_t, 0x08>;  // index_of(key)
  using remote_access_enabled = Flag<0x0c, 28>;
  using fast_register = Flag<0x0c, 27>;
  using invalidation = Bits<std::uint8_t, 0x0c, 25, 24>;
  using pd = Bits<hca::Pd, 0x0c, 16, 0>;
  using start = Quad<std::uint64_t, 0x10>;
  using length = Quad<std::uint64_t, 0x18>;
  using parent = Bits<hca::Key, 0x20>;  // "lkey": the region under a window
  using window_count = Bits<std::uint32_t, 0x24>;
  using mtt_offset = Quad<std::uint64_t, 0x2c>;   // "mtt_addr": bytes into the MTT table
  using mtt_entries = Bits<std::uint32_t, 0x34>;  // the room that fast registration has
  using log_page_bytes = Bits<std::uint32_t, 0x38, 20, 0>;
  using first_byte_offset = Bits<std::uint32_t, 0x3c>;  // in its page, beyond that of `start`
};

}  // namespace hcasim::mlx4
