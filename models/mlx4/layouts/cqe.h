#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/mlx4/layouts/hcr.h"
#include "models/mlx4/layouts/wqe.h"
#include "sim/layout.h"

// Completion and event queue entries. With 64-byte entries, each is the second half of its slot.
namespace hcasim::mlx4 {

inline constexpr std::uint32_t large_entry_bytes = 64;

enum class ReceiveOpcode : std::uint8_t { rdma_write_with_imm, send, send_with_imm, send_with_inv };

enum class Syndrome : std::uint8_t {
  local_length = 0x01,
  local_qp_operation = 0x02,
  local_protection = 0x04,
  flushed = 0x05,
  window_bind = 0x06,
  bad_response = 0x10,
  local_access = 0x11,
  remote_invalid_request = 0x12,
  remote_access = 0x13,
  remote_operation = 0x14,
  retry_exceeded = 0x15,
  rnr_retry_exceeded = 0x16,
  remote_aborted = 0x22,
  general = 0xff,  // drivers read every code they do not know this way
};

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

enum class EventCode : std::uint8_t {
  completion = 0x00,
  path_migrated = 0x01,
  communication_established = 0x02,
  sq_drained = 0x03,
  cq_error = 0x04,
  wq_catastrophic = 0x05,
  path_migration_failed = 0x07,
  local_catastrophic = 0x08,
  port_change = 0x09,
  command = 0x0a,
  eq_overflow = 0x0f,
  wq_invalid_request = 0x10,
  wq_access_error = 0x11,
  srq_catastrophic = 0x12,
  srq_last_wqe = 0x13,
  srq_limit = 0x14,
};

// An event's bit in MAP_EQ's mask.
constexpr std::uint64_t mask_of(EventCode code) { return std::uint64_t{1} << raw(code); }

struct Eqe : sim::Layout<Eqe, 32> {
  static constexpr std::uint8_t cq_overrun = 1;  // for `cq_syndrome`
  static constexpr std::uint8_t port_down = 1;   // for `subtype`
  static constexpr std::uint8_t port_active = 4;

  using code = Byte<EventCode, 0x01>;
  using subtype = Byte<std::uint8_t, 0x03>;
  using owner = Byte<bool, 0x1f, 7, 7>;

  // Which of these apply depends on the code.
  using cqn = Bits<hca::Cqn, 0x04, 23, 0>;
  using qpn = Bits<hca::Qpn, 0x04, 23, 0>;
  using srqn = Bits<hca::Srqn, 0x04, 23, 0>;
  using cq_syndrome = Byte<std::uint8_t, 0x0f>;
  using port = Bits<std::uint8_t, 0x0c, 31, 28>;
  using token = Half<std::uint16_t, 0x06>;
  using command_status = Byte<CommandStatus, 0x0f>;
  using out_param = Quad<std::uint64_t, 0x10>;
};

}  // namespace hcasim::mlx4
