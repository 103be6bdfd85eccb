#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/i40iw/layouts/words.h"
#include "models/i40iw/layouts/wqe.h"

namespace hcasim::i40iw {

// The minor code of a flush.
enum class FlushCode : std::uint16_t {
  flushed = 1,
  local_protection = 2,
  remote_access = 3,
  local_qp_operation = 4,
  remote_operation = 5,
  local_length = 6,
  fatal = 7,
  retry_exceeded = 8,
  window_bind = 9,
  remote_invalid_request = 10,
};

struct Cqe : Words<Cqe, 32> {
  // Every error is a flush: one entry, which software repeats for each WQE in the queue.
  static constexpr std::uint16_t flush = 1;

  using byte_count = Quad<std::uint32_t, 0, 31, 0>;
  using tcp_sequence = Quad<std::uint32_t, 0, 63, 32>;
  using context = Quad<std::uint64_t, 8>;  // software skips an entry that has none
  using invalidated_stag = Quad<hca::Key, 16, 31, 0>;
  using qpn = Quad<hca::Qpn, 16, 49, 32>;
  using minor_error = Quad<FlushCode, 24, 15, 0>;
  using major_error = Quad<std::uint16_t, 24, 31, 16>;
  using wqe_index = Quad<std::uint32_t, 24, 46, 32>;  // in quanta
  using invalidated = Quad<bool, 24, 53, 53>;
  using solicited = Quad<bool, 24, 54, 54>;
  using error = Quad<bool, 24, 55, 55>;
  using opcode = Quad<WqeOpcode, 24, 61, 56>;
  using is_send = Quad<bool, 24, 62, 62>;
  using valid = Quad<bool, 24, 63, 63>;
};

}  // namespace hcasim::i40iw
