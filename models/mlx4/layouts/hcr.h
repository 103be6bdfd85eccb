#pragma once

#include <cstdint>

#include "models/mellanox/reports.h"
#include "sim/layout.h"

// The host command register, through which the kernel driver talks to the firmware.
namespace hcasim::mlx4 {

using mellanox::CommandStatus;

enum class CommandOpcode : std::uint16_t {
  query_dev_cap = 0x03,
  query_fw = 0x04,
  query_adapter = 0x06,
  init_hca = 0x07,
  close_hca = 0x08,
  init_port = 0x09,
  close_port = 0x0a,
  query_hca = 0x0b,
  set_port = 0x0c,
  sw2hw_mpt = 0x0d,
  query_mpt = 0x0e,
  hw2sw_mpt = 0x0f,
  map_eq = 0x12,
  sw2hw_eq = 0x13,
  hw2sw_eq = 0x14,
  sw2hw_cq = 0x16,
  hw2sw_cq = 0x17,
  rst2init_qp = 0x19,
  init2rtr_qp = 0x1a,
  rtr2rts_qp = 0x1b,
  rts2rts_qp = 0x1c,
  sqerr2rts_qp = 0x1d,
  to_err_qp = 0x1e,
  rts2sqd_qp = 0x1f,
  sqd2rts_qp = 0x20,
  to_rst_qp = 0x21,
  query_qp = 0x22,
  conf_special_qp = 0x23,
  mad_ifc = 0x24,
  read_mcg = 0x25,
  write_mcg = 0x26,
  mgid_hash = 0x27,
  modify_cq = 0x2c,
  init2init_qp = 0x2d,
  sync_tpt = 0x2f,
  diag_rprt = 0x30,
  nop = 0x31,
  mod_stat_cfg = 0x34,
  sw2hw_srq = 0x35,
  hw2sw_srq = 0x36,
  query_srq = 0x37,
  sqd2sqd_qp = 0x38,
  arm_srq = 0x40,
  query_port = 0x43,
  set_node = 0x5a,
  run_fw = 0xff6,
  unmap_icm = 0xff9,
  map_icm = 0xffa,
  unmap_icm_aux = 0xffb,
  map_icm_aux = 0xffc,
  set_icm_size = 0xffd,
  unmap_fa = 0xffe,
  map_fa = 0xfff,
};

// Software writes the seven words in order. The last one starts the command.
//
// The register is free, and a polled command done, when `go` is clear and `toggle` is that of the
// last command posted. Software's first command has toggle 1.
struct Hcr : sim::Layout<Hcr, 0x1c> {
  static constexpr std::uint32_t control_word = 0x18;

  using in_param = Quad<std::uint64_t, 0x00>;  // a mailbox's bus address, or a value
  using in_modifier = Bits<std::uint32_t, 0x08>;
  using out_param = Quad<std::uint64_t, 0x0c>;  // a mailbox's bus address, or the result
  using token = Half<std::uint16_t, 0x14>;
  using status = Bits<CommandStatus, 0x18, 31, 24>;
  using go = Flag<0x18, 23>;
  using event = Flag<0x18, 22>;  // report completion by an EQE that carries the token
  using toggle = Flag<0x18, 21>;
  using opcode_modifier = Bits<std::uint8_t, 0x18, 15, 12>;
  using opcode = Bits<CommandOpcode, 0x18, 11, 0>;
};

inline constexpr std::uint16_t polled_token = 0xffff;
inline constexpr std::uint32_t mailbox_bytes = 4 * KiB;  // also its alignment

// Opcode modifiers.
inline constexpr std::uint8_t hw2sw_without_mailbox = 1;       // HW2SW_MPT, _CQ, _EQ and _SRQ
inline constexpr std::uint8_t cq_initialised_by_software = 1;  // SW2HW_CQ
inline constexpr std::uint8_t reset_without_mailbox = 2;       // 2RST_QP
inline constexpr std::uint8_t cq_resize = 0;                   // MODIFY_CQ
inline constexpr std::uint8_t cq_moderate = 1;                 // MODIFY_CQ
inline constexpr std::uint8_t transport_errors = 2;            // DIAG_RPRT
inline constexpr std::uint8_t query_static_config = 2;         // MOD_STAT_CFG
inline constexpr std::uint8_t ignore_management_keys = 3;      // MAD_IFC

// In MAP_EQ's input modifier, beside the EQ's number. Its input parameter is a mask of EventCodes.
inline constexpr std::uint32_t unmap_events = 1U << 31;
// In RTS2SQD_QP's input modifier, beside the QP's number.
inline constexpr std::uint32_t report_drained = 1U << 31;

}  // namespace hcasim::mlx4
