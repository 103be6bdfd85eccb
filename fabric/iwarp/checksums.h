#pragma once

#include <cstdint>
#include <vector>

#include "fabric/packet.h"

namespace hcasim::fabric::iwarp {

// A frame as a capture shows it: with its padding, checksums and MPA CRC, and without its FCS.
// They cost far more than simulating the packet does, so this is for captures only. A `damaged`
// frame fails TCP's checksum, and its CRC if it has one.
std::vector<std::uint8_t> wire_bytes(const Packet& packet, bool damaged = false);

}  // namespace hcasim::fabric::iwarp
