#pragma once

#include <algorithm>
#include <cstdint>

#include "fabric/iwarp/layouts.h"
#include "fabric/packet.h"

// The sizes of an iWARP frame. Its TCP segment holds nothing, an MPA request or reply, or exactly
// one FPDU, whose headers are then among the packet's own.
namespace hcasim::fabric::iwarp {

inline constexpr std::uint32_t ethernet_mtu = 1500;
inline constexpr std::uint32_t max_segment_size = ethernet_mtu - Ipv4::size - Tcp::size;
inline constexpr std::uint32_t tcp_offset = Ethernet::size + Ipv4::size;
inline constexpr std::uint32_t stream_offset = tcp_offset + Tcp::size;

inline constexpr std::uint32_t mpa_crc_size = 4;
inline constexpr std::uint32_t min_frame_size = 60;
inline constexpr std::uint32_t fcs_size = 4;
inline constexpr std::uint32_t preamble_size = 8;
inline constexpr std::uint32_t gap_size = 12;

inline bool holds_fpdu(const Packet& packet) {
  return packet.header_size >= stream_offset + Control::size + Tagged::size;
}

// How many bytes of the TCP stream it carries.
inline std::uint32_t stream_size(const Packet& packet) {
  if (!holds_fpdu(packet)) return packet.payload_size;
  return round_up(packet.header_size - stream_offset + packet.payload_size, 4) + mpa_crc_size;
}

inline std::uint32_t datagram_size(const Packet& packet) {
  const std::uint32_t headers = holds_fpdu(packet) ? stream_offset : packet.header_size;
  return headers - Ethernet::size + stream_size(packet);
}

// From the destination address to the end of the FCS.
inline std::uint32_t frame_size(const Packet& packet) {
  return std::max(Ethernet::size + datagram_size(packet), min_frame_size) + fcs_size;
}

inline std::uint32_t wire_size(const Packet& packet) {
  return preamble_size + frame_size(packet) + gap_size;
}

inline Lid destination_of(const Packet& packet) {
  return Ethernet::from(packet.header).get<Ethernet::destination>();
}
inline Lid source_of(const Packet& packet) {
  return Ethernet::from(packet.header).get<Ethernet::source>();
}

}  // namespace hcasim::fabric::iwarp
