#pragma once

#include <cstdint>

#include "models/mellanox/reports.h"
#include "models/mthca/layouts/wqe.h"

// Completion queue entries. The card clears the owner bit, and software sets it again.
namespace hcasim::mthca {

// The low bits of the BTH opcode of a message's last packet.
enum class ReceiveOpcode : std::uint8_t {
  send_last = 0x02,
  send_last_with_imm = 0x03,
  send_only = 0x04,
  send_only_with_imm = 0x05,
  write_last_with_imm = 0x09,
  write_only_with_imm = 0x0b,
};

struct Cqe : sim::Layout<Cqe, 32> {
  static constexpr std::uint8_t receive_error = 0xfe;  // for `opcode`
  static constexpr std::uint8_t send_error = 0xff;

  using qpn = Bits<hca::Qpn, 0x00, 23, 0>;
  using wqe = Bits<std::uint32_t, 0x18>;  // its address; a size may fill the low 6 bits
  using opcode = Byte<std::uint8_t, 0x1c>;
  using hardware_owns = Byte<bool, 0x1f, 7, 7>;

  // Of a success.
  using source_qpn = Bits<hca::Qpn, 0x08, 23, 0>;
  using service_level = Half<std::uint8_t, 0x0c, 15, 12>;
  using grh = Half<bool, 0x0c, 7, 7>;
  using source_lid = Half<hca::Lid, 0x0e>;
  using immediate = Bits<std::uint32_t, 0x10>;
  using byte_count = Bits<std::uint32_t, 0x14>;
  using send_opcode = Byte<WqeOpcode, 0x1c>;
  using receive_opcode = Byte<ReceiveOpcode, 0x1c, 4, 0>;
  using send = Byte<bool, 0x1d, 7, 7>;

  // Of an error.
  using syndrome = Byte<mellanox::Syndrome, 0x10>;
  using vendor_syndrome = Byte<std::uint8_t, 0x11>;
  // Tavor's `db_cnt`: how many links with a doorbell software is to follow, flushing as it goes.
  using doorbell_count = Half<std::uint16_t, 0x12>;

  bool is_error() const { return get<opcode>() >= receive_error; }
  bool is_send() const { return is_error() ? get<opcode>() == send_error : get<send>(); }
  std::uint32_t wqe_address() const { return get<wqe>() / wqe_alignment * wqe_alignment; }
};

}  // namespace hcasim::mthca
