#pragma once

#include <cstdint>
#include <optional>

#include "fabric/ib/framing.h"
#include "fabric/iwarp/framing.h"

// All that links, switches and faults know about a packet, whichever its protocol.
namespace hcasim::fabric::framing {

inline Lid destination_of(const Packet& packet) {
  return packet.protocol == Protocol::iwarp ? iwarp::destination_of(packet)
                                            : ib::destination_of(packet);
}

inline Lid source_of(const Packet& packet) {
  return packet.protocol == Protocol::iwarp ? iwarp::source_of(packet) : ib::source_of(packet);
}

// How many bytes' time it takes on a link.
inline std::uint32_t wire_size(const Packet& packet) {
  return packet.protocol == Protocol::iwarp ? iwarp::wire_size(packet) : ib::wire_size(packet);
}

// Ethernet has no credits. They stand for its pause frames, which also keep a buffer from
// overflowing.
inline std::uint32_t credits_for(const Packet& packet) {
  return packet.protocol == Protocol::iwarp ? divide_up(iwarp::frame_size(packet), ib::credit_size)
                                            : ib::credits_for(packet);
}

// Nothing for one that only opens or closes a connection, or cannot be read.
std::optional<PacketKind> kind_of(const Packet& packet);

}  // namespace hcasim::fabric::framing
