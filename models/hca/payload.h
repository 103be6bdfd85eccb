#pragma once

#include <cstdint>

#include "models/hca/core.h"

// How a transport moves a packet's payload between the wire and a WQE's memory.
namespace hcasim::hca {

// Reads `size` bytes of the WQE's message, from `offset` on. Start with an empty `payload`, and
// pass the same one again after a stall.
Progress gather(Core& core, Turn& turn, const QueuePair& qp, const SendWqe& wqe,
                std::uint32_t offset, std::uint32_t size, Transfer& payload);

// Writes into the receive that the QP has claimed, from `offset` on.
Progress scatter(Core& core, Turn& turn, const QueuePair& qp, std::uint32_t offset,
                 Transfer& payload);

// When a packet that `builder`, the requester or the reply stage, takes up in this turn has its
// whole payload, and has come through the transmit stage to the link.
Time ready_to_transmit(const Chip& chip, const Turn& turn, Block builder, const Transfer& payload);

}  // namespace hcasim::hca
