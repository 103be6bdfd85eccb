#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// How both families report on commands and failed work, and their event queue entries.
namespace hcasim::mellanox {

enum class CommandStatus : std::uint8_t {
  ok = 0x00,
  internal_error = 0x01,
  bad_opcode = 0x02,  // or opcode modifier
  bad_parameter = 0x03,
  bad_system_state = 0x04,
  bad_resource = 0x05,  // reserved, or not allocated
  resource_busy = 0x06,
  exceeds_limit = 0x08,
  bad_resource_state = 0x09,  // or ownership
  bad_index = 0x0a,
  icm_error = 0x0c,
  bad_qp_state = 0x10,
  bad_segment = 0x20,
  region_bound = 0x21,  // windows are bound to it
  bad_size = 0x40,
};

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

}  // namespace hcasim::mellanox
