#pragma once

#include "models/hca/iwarp/stack.h"

namespace hcasim::hca::iwarp {

// The segment that the receive stage is working on, with whatever must survive a stall.
struct Arrival {
  ConnectionId connection{};
  fabric::Packet packet;
  wire::Segment header;
  Time began{};
  Transfer payload;
  Time placed_at{};  // it is acknowledged no sooner
};

// Does what an FPDU asks, as DDP and RDMAP. If that is refused, the connection has been ended.
// There must be room among the receive completions and the key jobs.
Progress place(Stack& stack, Turn& turn, Connection& connection, Arrival& arrival);

}  // namespace hcasim::hca::iwarp
