#pragma once

#include "models/hca/core.h"
#include "models/hca/ib/arrival.h"

namespace hcasim::hca::ib {

// The requester's receiving half: takes an ACK, a NAK or a response to a read or atomic, and
// finishes the requests that it answers. False if stalled.
bool on_response(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival);

}  // namespace hcasim::hca::ib
