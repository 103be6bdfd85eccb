#pragma once

#include <cstdint>
#include <optional>

#include "fabric/config.h"
#include "fabric/packet.h"

namespace hcasim::fabric::iwarp {

// The window scale that every card asks for.
inline constexpr std::uint32_t window_shift = 7;

// What a frame's Ethernet, IP and TCP headers say.
struct Segment {
  bool operator==(const Segment&) const = default;

  Lid source{};
  Lid destination{};
  std::uint16_t source_port = 0;
  std::uint16_t destination_port = 0;
  std::uint32_t sequence = 0;
  std::optional<std::uint32_t> acknowledgement;
  std::uint32_t window = 0;  // in bytes; the wire carries as much of it as it can
  bool syn = false;
  bool fin = false;
  bool reset = false;
  bool push = false;
};

// Writes those headers, or rewrites them, in front of whatever the packet holds. A SYN holds
// nothing.
void address(Packet& packet, const Segment& segment);
// Nothing unless it is TCP over IPv4.
std::optional<Segment> decode_segment(const Packet& packet);

}  // namespace hcasim::fabric::iwarp
