#pragma once

#include <cstdint>

#include "fabric/config.h"
#include "fabric/ib/layouts.h"
#include "fabric/packet.h"

// The sizes of an InfiniBand packet.
namespace hcasim::fabric::ib {

inline constexpr std::uint32_t icrc_size = 4;
inline constexpr std::uint32_t vcrc_size = 2;
inline constexpr std::uint32_t delimiters_size = 2;
inline constexpr std::uint32_t credit_size = 64;

constexpr std::uint32_t pad_for(std::uint32_t payload_size) { return -payload_size % 4; }

// From the LRH to the end of the ICRC.
inline std::uint32_t packet_size(const Packet& packet) {
  return packet.header_size + packet.payload_size + pad_for(packet.payload_size) + icrc_size;
}

inline std::uint32_t wire_size(const Packet& packet) {
  return packet_size(packet) + vcrc_size + delimiters_size;
}

inline std::uint32_t credits_for(const Packet& packet) {
  return divide_up(packet_size(packet) + vcrc_size, credit_size);
}

inline constexpr std::uint32_t max_packet_credits =
    divide_up(Packet::header_capacity + sim::Buffer::capacity + icrc_size + vcrc_size, credit_size);

inline Lid destination_of(const Packet& packet) {
  return Lrh::from(packet.header).get<Lrh::dlid>();
}
inline std::uint8_t lane_of(const Packet& packet) {
  return Lrh::from(packet.header).get<Lrh::virtual_lane>();
}
inline Lid source_of(const Packet& packet) { return Lrh::from(packet.header).get<Lrh::slid>(); }

}  // namespace hcasim::fabric::ib
