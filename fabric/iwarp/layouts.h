#pragma once

#include <cstdint>

#include "fabric/config.h"
#include "sim/layout.h"

// The headers of an iWARP frame, in the order in which they may appear.
namespace hcasim::fabric::iwarp {

// Locally administered addresses, which end in the node's LID.
struct Ethernet : sim::Layout<Ethernet, 14> {
  static constexpr std::uint32_t local_prefix = 0x0200'0000;
  static constexpr std::uint16_t ipv4 = 0x0800;

  using destination_prefix = Bits<std::uint32_t, 0>;
  using destination = Half<Lid, 4>;
  using source_prefix = Bits<std::uint32_t, 6>;
  using source = Half<Lid, 10>;
  using type = Half<std::uint16_t, 12>;
};

// Addresses are in 10.0.0.0/16, and end in the node's LID.
struct Ipv4 : sim::Layout<Ipv4, 20> {
  static constexpr std::uint16_t network = 0x0a00;
  static constexpr std::uint8_t tcp = 6;

  using version = Byte<std::uint8_t, 0, 7, 4>;
  using header_words = Byte<std::uint32_t, 0, 3, 0>;
  using total_length = Half<std::uint32_t, 2>;
  using dont_fragment = Half<bool, 6, 14, 14>;
  using time_to_live = Byte<std::uint8_t, 8>;
  using protocol = Byte<std::uint8_t, 9>;
  using checksum = Half<std::uint16_t, 10>;
  using source_network = Half<std::uint16_t, 12>;
  using source = Half<Lid, 14>;
  using destination_network = Half<std::uint16_t, 16>;
  using destination = Half<Lid, 18>;
};

struct Tcp : sim::Layout<Tcp, 20> {
  using source_port = Half<std::uint16_t, 0>;
  using destination_port = Half<std::uint16_t, 2>;
  using sequence = Bits<std::uint32_t, 4>;
  using acknowledgement = Bits<std::uint32_t, 8>;
  using header_words = Byte<std::uint32_t, 12, 7, 4>;
  using ack = Byte<bool, 13, 4, 4>;
  using push = Byte<bool, 13, 3, 3>;
  using reset = Byte<bool, 13, 2, 2>;
  using syn = Byte<bool, 13, 1, 1>;
  using fin = Byte<bool, 13, 0, 0>;
  using window = Half<std::uint32_t, 14>;
  using checksum = Half<std::uint16_t, 16>;
};

// The maximum segment size, a byte of padding, and the window scale.
struct SynOptions : sim::Layout<SynOptions, 8> {
  static constexpr std::uint16_t mss_follows = 0x0204;
  static constexpr std::uint32_t scale_follows = 0x01'0303;

  using mss_kind = Half<std::uint16_t, 0>;
  using mss = Half<std::uint32_t, 2>;
  using scale_kind = Bits<std::uint32_t, 4, 31, 8>;
  using scale = Byte<std::uint32_t, 7>;
};

// An MPA request or reply of revision 2. Its first 16 bytes are text that says which.
struct MpaStart : sim::Layout<MpaStart, 24> {
  static constexpr std::uint32_t depths_size = 4;

  using markers = Byte<bool, 16, 7, 7>;
  using crc = Byte<bool, 16, 6, 6>;
  using reject = Byte<bool, 16, 5, 5>;
  using enhanced = Byte<bool, 16, 4, 4>;
  using revision = Byte<std::uint8_t, 17>;
  using private_length = Half<std::size_t, 18>;  // counts the two fields below
  using peer_to_peer = Half<bool, 20, 15, 15>;
  using ird = Half<std::uint32_t, 20, 13, 0>;
  using ready_by_read = Half<bool, 22, 14, 14>;
  using ord = Half<std::uint32_t, 22, 13, 0>;
};

// What every FPDU starts with: MPA's length, then DDP's and RDMAP's control bytes.
struct Control : sim::Layout<Control, 4> {
  static constexpr std::uint32_t length_size = 2;

  using length = Half<std::uint32_t, 0>;  // from the next byte to the end of the payload
  using tagged = Byte<bool, 2, 7, 7>;
  using last = Byte<bool, 2, 6, 6>;
  using ddp_version = Byte<std::uint8_t, 2, 1, 0>;
  using rdmap_version = Byte<std::uint8_t, 3, 7, 6>;
  using opcode = Byte<std::uint8_t, 3, 3, 0>;
};

struct Tagged : sim::Layout<Tagged, 12> {
  using stag = Bits<std::uint32_t, 0>;
  using offset = Quad<std::uint64_t, 4>;
};

struct Untagged : sim::Layout<Untagged, 16> {
  using invalidate_stag = Bits<std::uint32_t, 0>;
  using queue = Bits<std::uint32_t, 4>;
  using msn = Bits<std::uint32_t, 8>;
  using offset = Bits<std::uint64_t, 12>;
};

struct ReadHeader : sim::Layout<ReadHeader, 28> {
  using sink_stag = Bits<std::uint32_t, 0>;
  using sink_offset = Quad<std::uint64_t, 4>;
  using length = Bits<std::uint32_t, 12>;
  using source_stag = Bits<std::uint32_t, 16>;
  using source_offset = Quad<std::uint64_t, 20>;
};

// The flags say which headers of the offending FPDU follow.
struct TerminateHeader : sim::Layout<TerminateHeader, 4> {
  using cause = Half<std::uint16_t, 0>;
  using has_length = Byte<bool, 2, 7, 7>;
  using has_ddp_header = Byte<bool, 2, 6, 6>;
  using has_read_header = Byte<bool, 2, 5, 5>;
};

}  // namespace hcasim::fabric::iwarp
