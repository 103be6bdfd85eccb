#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/mellanox/segments.h"
#include "sim/layout.h"

// The segments of work queue entries. A send WQE is a control segment, the segments of its
// operation, and then data. A receive WQE is only data segments.
namespace hcasim::mlx4 {

using mellanox::AtomicSegment;
using mellanox::DatagramSegment;
using mellanox::DataSegment;
using mellanox::InlineSegment;
using mellanox::max_send_wqe_bytes;
using mellanox::RemoteAddressSegment;
using mellanox::wqe_unit_bytes;
using mellanox::WqeOpcode;

// The card may read a send queue ahead, in chunks. So software writes a stamp at the start of
// every chunk but the first of the WQEs in the headroom, and a chunk that bears one is stale.
inline constexpr std::uint32_t wqe_chunk_bytes = 64;
inline constexpr std::uint32_t send_queue_headroom_bytes = 2 * KiB;

struct ChunkHead : sim::Layout<ChunkHead, 4> {
  static constexpr std::uint32_t stamp = 0xffffffff;
  using value = Bits<std::uint32_t, 0>;
};

struct ControlSegment : sim::Layout<ControlSegment, 16> {
  static constexpr std::uint8_t signalled = 3;  // for `completion`

  using owner = Flag<0x0, 31>;
  using blueflame_counter = Bits<std::uint16_t, 0x0, 23, 8>;
  using opcode = Bits<WqeOpcode, 0x0, 4, 0>;
  using blueflame_qpn = Bits<hca::Qpn, 0x4, 31, 8>;
  using fence = Flag<0x4, 6>;
  using units = Bits<std::uint8_t, 0x4, 5, 0>;  // of the whole WQE
  using xrc_srqn = Bits<hca::Srqn, 0x8, 31, 8>;
  using strong_ordering = Flag<0x8, 7>;
  using completion = Bits<std::uint8_t, 0x8, 3, 2>;
  using solicited = Flag<0x8, 1>;
  using force_loopback = Flag<0x8, 0>;
  using immediate = Bits<std::uint32_t, 0xc>;
  using invalidate_key = Bits<hca::Key, 0xc>;
};

// The control segment of the MLX service. After it come the packet's headers as inline data, the
// payload, and four inline bytes that stand for the ICRC.
struct MlxSegment : sim::Layout<MlxSegment, 16> {
  static constexpr std::uint32_t icrc_bytes = mellanox::icrc_bytes;

  using owner = Flag<0x0, 31>;
  using opcode = Bits<WqeOpcode, 0x0, 4, 0>;
  using units = Bits<std::uint8_t, 0x4, 5, 0>;
  using vl15 = Flag<0x8, 17>;
  using source_lid_from_header = Flag<0x8, 16>;
  using static_rate = Bits<std::uint8_t, 0x8, 15, 12>;
  using service_level = Bits<std::uint8_t, 0x8, 11, 8>;
  using completion = Bits<std::uint8_t, 0x8, 3, 2>;
  using force_loopback = Flag<0x8, 0>;
  using remote_lid = Half<hca::Lid, 0xc>;
};

struct MaskedAtomicSegment : sim::Layout<MaskedAtomicSegment, 32> {
  using swap_or_add = Quad<std::uint64_t, 0x00>;
  using compare = Quad<std::uint64_t, 0x08>;
  using swap_mask = Quad<std::uint64_t, 0x10>;
  using compare_mask = Quad<std::uint64_t, 0x18>;
};

struct BindSegment : sim::Layout<BindSegment, 32> {
  using remote_atomic = Flag<0x00, 31>;
  using remote_write = Flag<0x00, 30>;
  using remote_read = Flag<0x00, 29>;
  using type_2 = Flag<0x04, 31>;
  using zero_based = Flag<0x04, 30>;
  using new_rkey = Bits<hca::Key, 0x08>;
  using region_lkey = Bits<hca::Key, 0x0c>;
  using address = Quad<std::uint64_t, 0x10>;
  using length = Quad<std::uint64_t, 0x18>;
};

struct FastRegisterSegment : sim::Layout<FastRegisterSegment, 48> {
  using remote_atomic = Flag<0x00, 31>;
  using remote_write = Flag<0x00, 30>;
  using remote_read = Flag<0x00, 29>;
  using local_write = Flag<0x00, 28>;
  using local_read = Flag<0x00, 27>;
  using key = Bits<hca::Key, 0x04>;
  using page_list = Quad<std::uint64_t, 0x08>;  // the bus address of an array of MttEntry
  using address = Quad<std::uint64_t, 0x10>;
  using length = Quad<std::uint64_t, 0x18>;
  using first_byte_offset = Bits<std::uint32_t, 0x20>;  // Linux leaves it 0
  using log_page_bytes = Bits<std::uint32_t, 0x24>;
};

struct LocalInvalidateSegment : sim::Layout<LocalInvalidateSegment, 32> {
  using key = Bits<hca::Key, 0x08>;
};

// Starts each WQE of an SRQ, which is a linked list.
struct SrqLinkSegment : sim::Layout<SrqLinkSegment, 16> {
  using next_index = Half<std::uint16_t, 0x2>;
};

}  // namespace hcasim::mlx4
