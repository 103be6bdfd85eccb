#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/mellanox/reports.h"
#include "models/mlx4/layouts/hcr.h"
#include "models/mlx4/layouts/wqe.h"
#include "sim/layout.h"

// Completion and event queue entries. With 64-byte entries, each is the second half of its slot.
namespace hcasim::mlx4 {

using mellanox::Eqe;
using mellanox::EventCode;
using mellanox::Syndrome;

inline constexpr std::uint32_t large_entry_bytes = 64;

enum class ReceiveOpcode : std::uint8_t { rdma_write_with_imm, send, send_with_imm, send_with_inv };

struct Cqe : sim::Layout<Cqe, 32> {
  static constexpr std::uint8_t error_opcode = 0x1e;  // the entry is an ErrorCqe
  static constexpr std::uint8_t resize_opcode = 0x16;

  using qpn = Bits<hca::Qpn, 0x00, 23, 0>;
  using immediate = Bits<std::uint32_t, 0x04>;
  using invalidated_key = Bits<hca::Key, 0x04>;
  using pkey_index = Bits<std::uint8_t, 0x04, 6, 0>;
  using grh = Flag<0x08, 31>;
  using path_bits = Bits<std::uint8_t, 0x08, 30, 24>;
  using source_qpn = Bits<hca::Qpn, 0x08, 23, 0>;
  using xrc_srqn = Bits<hca::Srqn, 0x08, 23, 0>;  // in its place, for an XRC target QP
  using service_level = Half<std::uint8_t, 0x0c, 15, 12>;
  using source_lid = Half<hca::Lid, 0x0e>;
  using timestamp_high = Bits<std::uint32_t, 0x0c>;  // in place of those two, if the CQ asks
  using byte_count = Bits<std::uint32_t, 0x14>;
  using wqe_counter = Half<std::uint16_t, 0x18>;
  using owner = Byte<bool, 0x1f, 7, 7>;
  using is_send = Byte<bool, 0x1f, 6, 6>;
  using opcode = Byte<std::uint8_t, 0x1f, 4, 0>;
  using timestamp_low = Half<std::uint16_t, 0x1d>;
  using send_opcode = Byte<WqeOpcode, 0x1f, 4, 0>;
  using receive_opcode = Byte<ReceiveOpcode, 0x1f, 4, 0>;
};

struct ErrorCqe : sim::Layout<ErrorCqe, 32> {
  using qpn = Bits<hca::Qpn, 0x00, 23, 0>;
  using xrc_srqn = Bits<hca::Srqn, 0x08, 23, 0>;
  using wqe_counter = Half<std::uint16_t, 0x18>;
  using vendor_syndrome = Byte<std::uint8_t, 0x1a>;
  using syndrome = Byte<Syndrome, 0x1b>;
  using owner = Byte<bool, 0x1f, 7, 7>;
  using is_send = Byte<bool, 0x1f, 6, 6>;
  using opcode = Byte<std::uint8_t, 0x1f, 4, 0>;
};

// An event's bit in MAP_EQ's mask.
constexpr std::uint64_t mask_of(EventCode code) { return std::uint64_t{1} << raw(code); }

}  // namespace hcasim::mlx4
