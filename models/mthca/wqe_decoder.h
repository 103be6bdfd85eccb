#pragma once

#include "models/hca/formats.h"
#include "models/mthca/chip.h"

namespace hcasim::mthca {

// As hca::Formats describes them.
hca::SlotState decode_send_wqe(Chip chip, const hca::QpContext& qp, const hca::WqeLink& link,
                               ConstBytes bytes, sim::BufferPool& buffers, hca::SendWqe& wqe);
hca::ReceiveWqe decode_receive_wqe(Chip chip, const hca::ReceiveQueueContext& queue,
                                   const hca::ReceivePlace& place, ConstBytes bytes);

}  // namespace hcasim::mthca
