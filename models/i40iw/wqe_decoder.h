#pragma once

#include <cstdint>

#include "models/hca/formats.h"

namespace hcasim::i40iw {

// `bytes` starts at a quantum whose valid bit is set, after `position` others.
hca::SlotState decode_send_wqe(std::uint32_t position, ConstBytes bytes, sim::BufferPool& buffers,
                               hca::SendWqe& wqe);
// Of a whole WQE. Empty fragments are left out, and so are any past the third.
hca::SgeList decode_fragments(ConstBytes bytes);

}  // namespace hcasim::i40iw
