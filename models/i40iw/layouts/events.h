#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/i40iw/layouts/words.h"

// The entries of the completion event queue (CEQ) and the asynchronous event queue (AEQ).
namespace hcasim::i40iw {

struct Ceqe : Words<Ceqe, 8> {
  using cqn = Quad<hca::Cqn, 0, 31, 0>;  // the CQ's context, which our driver makes its number
  using valid = Quad<bool, 0, 63, 63>;
};

enum class AeCode : std::uint16_t {
  unallocated_stag = 0x102,
  invalid_stag = 0x103,
  bad_qp = 0x104,
  bad_pd = 0x105,
  bad_stag_key = 0x106,
  bad_stag_index = 0x107,
  bounds_violation = 0x108,
  rights_violation = 0x109,
  offset_wraps = 0x10a,
  fast_reg_shared = 0x10b,
  fast_reg_valid_stag = 0x10c,
  fast_reg_window = 0x10d,
  fast_reg_rights = 0x10e,
  fast_reg_pbl_overflow = 0x10f,
  fast_reg_length = 0x110,
  invalidate_shared = 0x111,
  invalidate_without_remote_rights = 0x112,
  invalidate_with_bound_windows = 0x113,
  bind_valid_stag = 0x114,
  bind_of_region = 0x115,
  bind_to_zero_based = 0x116,
  bind_to_window = 0x117,
  bind_rights = 0x118,
  bind_bounds = 0x119,
  bind_to_invalid_parent = 0x11a,
  bind_disabled = 0x11b,
  privileged_operation = 0x11c,

  cq_operation_error = 0x203,
  unexpected_wqe_opcode = 0x20a,
  invalid_wqe_parameter = 0x20b,

  message_too_long = 0x303,
  no_buffer = 0x306,
  unexpected_rdmap_opcode = 0x312,

  close_complete = 0x501,
  connection_reset = 0x502,
  mpa_crc_error = 0x505,
  terminate_received = 0x509,
  too_many_retries = 0x50a,

  qp_catastrophic = 0x700,
  function_catastrophic = 0x701,

  // The model's own. Linux hears of the link from the Ethernet driver.
  link_down = 0xf00,
  link_up = 0xf01,
};

enum class AeSource : std::uint8_t {
  none = 0x0,
  receive_queue = 0x1,
  completion_queue = 0x2,
  send_queue = 0x5,
  inbound_write = 0x9,  // or Read Response
  outbound_read_response = 0xd,
};

struct Aeqe : Words<Aeqe, 16> {
  using number = Quad<std::uint32_t, 8, 17, 0>;  // of the QP or CQ
  using code = Quad<AeCode, 8, 45, 34>;
  using source = Quad<AeSource, 8, 53, 50>;
  using valid = Quad<bool, 8, 63, 63>;
};

}  // namespace hcasim::i40iw
