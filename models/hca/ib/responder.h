#pragma once

#include "models/hca/core.h"
#include "models/hca/ib/arrival.h"

namespace hcasim::hca::ib {

// Takes a request packet: checks its sequence, has it executed, and turns any fault into the NAK,
// completion and event that its service calls for. False if stalled.
bool on_request(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival);

}  // namespace hcasim::hca::ib
