#pragma once

#include "driver_shim/checker/mlx4/ring.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::inspection {

// TCP or UDP, and IP. The model ignores them.
using Checksums = ControlSegment::Bits<std::uint8_t, 0x8, 5, 4>;

// What decides the segments of a QP's sends.
struct SendFormat {
  hca::Service service{};
  bool raw_headers = false;  // the MLX service, whose WQEs hold the packet's headers
};

struct Segment {
  enum class Kind : std::uint8_t {
    datagram,
    remote_address,
    atomic,
    bind,
    fast_register,
    local_invalidate,
    pointer,
    inline_data,
  };

  Kind kind{};
  std::uint32_t offset = 0;
  std::uint32_t length = 0;  // of inline data, only the payload that lies within the WQE
  std::uint32_t entry = 0;   // among the data segments of its kind
};

// What follows the control segment of a send WQE, as far as it can be made out.
struct SendAnatomy {
  boost::container::small_vector<Segment, 6> segments;
  std::optional<Flaw> flaw;  // the first
};

// `slot` holds at least a control segment, and ends where the WQE must end at the latest.
SendAnatomy dissect_send(SendFormat format, ConstBytes slot);

bool carries(hca::Service service, hca::Opcode opcode);

}  // namespace hcasim::mlx4::inspection
