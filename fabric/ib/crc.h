#pragma once

#include <cstdint>
#include <vector>

#include "fabric/packet.h"

namespace hcasim::fabric::ib {

// A packet as the wire carries it, from the LRH to the VCRC. The CRCs cost far more than
// simulating the packet does, so this is for captures only.
std::vector<std::uint8_t> wire_bytes(const Packet& packet);

}  // namespace hcasim::fabric::ib
