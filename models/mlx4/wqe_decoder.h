#pragma once

#include <cstdint>

#include "models/hca/formats.h"

namespace hcasim::mlx4 {

// As hca::Formats::decode_send(), but for any opcode that some ConnectX-3 has.
hca::SlotState decode_send_wqe(const hca::QpContext& qp, std::uint32_t counter, ConstBytes bytes,
                               sim::BufferPool& buffers, hca::SendWqe& wqe);

}  // namespace hcasim::mlx4
