#pragma once

#include <cstdint>

#include "models/hca/core.h"
#include "models/hca/ib/arrival.h"

namespace hcasim::hca::ib {

enum class Outcome : std::uint8_t {
  executed,
  stalled,
  not_ready,  // no receive is posted
  invalid_request,
  access_error,
  receive_too_short,
  receive_not_writable,
  receive_queue_unreachable,
  invalidate_refused,
  injected_fault,  // of the receive
};

// Carries out a request packet that has come in sequence: places its data, invalidates, completes
// a receive and queues the answer. Unless it is executed, the QP is no further on than before.
Outcome execute(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival);

}  // namespace hcasim::hca::ib
