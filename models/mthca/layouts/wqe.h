#pragma once

#include <cstdint>

#include "models/mellanox/segments.h"

// Work queue entries. An address in a link, doorbell or CQE is an offset into the queue's buffer.
namespace hcasim::mthca {

using mellanox::DatagramSegment;
using mellanox::DataSegment;
using mellanox::InlineSegment;
using mellanox::wqe_unit_bytes;
using mellanox::WqeOpcode;

inline constexpr std::uint32_t wqe_alignment = 64;

// Starts every WQE. Its first two words, `nda_op` and `ee_nds`, describe the WQE that follows it.
struct NextSegment : sim::Layout<NextSegment, 16> {
  static constexpr std::uint32_t link_bytes = 8;

  using next_block = Bits<std::uint32_t, 0x0, 31, 6>;
  using next_opcode = Bits<WqeOpcode, 0x0, 4, 0>;
  using linked = Flag<0x0, 0>;             // of a receive, in place of the opcode
  using next_has_doorbell = Flag<0x4, 7>;  // DBD
  using next_fence = Flag<0x4, 6>;
  using next_units = Bits<std::uint8_t, 0x4, 5, 0>;  // 0 ends the chain

  using signalled = Flag<0x8, 3>;
  using solicited = Flag<0x8, 1>;
  using is_send = Flag<0x8, 0>;
  using immediate = Bits<std::uint32_t, 0xc>;

  std::uint32_t next_address() const { return get<next_block>() * wqe_alignment; }
  void set_next_address(std::uint32_t address) { set<next_block>(address / wqe_alignment); }
};

// The same bytes on QP1. After them come the packet's headers, the payload and room for the ICRC.
struct MlxSegment : sim::Layout<MlxSegment, 16> {
  using service_level = Bits<std::uint8_t, 0x8, 11, 8>;
  using signalled = Flag<0x8, 3>;
  using remote_lid = Half<hca::Lid, 0xc>;
};

// The first 32 bytes of a DatagramSegment, which is how Arbel takes them.
struct AddressVector : sim::Layout<AddressVector, 32> {
  static constexpr std::uint8_t two_kib = 3;  // for `max_message`

  using max_message = Byte<std::uint8_t, 0x0a, 5, 4>;
};

// Tavor fetches the vector through a key.
struct TavorDatagramSegment : sim::Layout<TavorDatagramSegment, 48> {
  using lkey = Bits<hca::Key, 0x04>;
  using vector = Quad<std::uint64_t, 0x08>;
  using remote_qpn = Bits<hca::Qpn, 0x20, 23, 0>;
  using qkey = Bits<std::uint32_t, 0x24>;
};

}  // namespace hcasim::mthca
