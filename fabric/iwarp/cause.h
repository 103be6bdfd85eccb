#pragma once

#include <cstdint>

namespace hcasim::fabric::iwarp {

// Why a Terminate is sent: a digit for the layer, one for the error type, and two for the code.
enum class Cause : std::uint16_t {
  // RDMAP: remote protection errors.
  invalid_stag = 0x01'00,
  out_of_bounds = 0x01'01,
  access_rights = 0x01'02,
  stag_of_another_stream = 0x01'03,
  offset_wraps = 0x01'04,
  may_not_invalidate = 0x01'09,

  // RDMAP: remote operation errors.
  bad_stag = 0x02'00,
  rdmap_version = 0x02'05,
  unexpected_opcode = 0x02'06,
  cannot_invalidate = 0x02'09,
  unspecified = 0x02'ff,

  // DDP: tagged buffer errors.
  tagged_invalid_stag = 0x11'00,
  tagged_out_of_bounds = 0x11'01,
  tagged_stag_of_another_stream = 0x11'02,
  tagged_version = 0x11'04,

  // DDP: untagged buffer errors.
  invalid_queue = 0x12'01,
  no_buffer = 0x12'02,
  msn_out_of_range = 0x12'03,
  invalid_offset = 0x12'04,
  message_too_long = 0x12'05,
  untagged_version = 0x12'06,

  // MPA.
  length_mismatch = 0x20'03,
  ird_exceeded = 0x20'06,
};

}  // namespace hcasim::fabric::iwarp
