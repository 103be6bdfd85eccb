#pragma once

#include <cstdint>

#include "fabric/config.h"
#include "sim/layout.h"

// InfiniBand's packet headers, in the order in which they may appear.
namespace hcasim::fabric::ib {

enum class NextHeader : std::uint8_t { raw = 0, ipv6 = 1, bth = 2, grh = 3 };

// Local route header.
struct Lrh : sim::Layout<Lrh, 8> {
  using virtual_lane = Byte<std::uint8_t, 0, 7, 4>;
  using version = Byte<std::uint8_t, 0, 3, 0>;
  using service_level = Byte<std::uint8_t, 1, 7, 4>;
  using next_header = Byte<NextHeader, 1, 1, 0>;
  using dlid = Half<Lid, 2>;
  using packet_words = Half<std::uint32_t, 4, 10, 0>;  // from here to the end of the ICRC
  using slid = Half<Lid, 6>;
};

// Global route header.
struct Grh : sim::Layout<Grh, 40> {
  static constexpr std::uint8_t ip_version = 6;
  static constexpr std::uint8_t bth_follows = 0x1b;

  using version = Bits<std::uint8_t, 0, 31, 28>;
  using traffic_class = Bits<std::uint8_t, 0, 27, 20>;
  using flow_label = Bits<std::uint32_t, 0, 19, 0>;
  using payload_length = Half<std::uint32_t, 4>;  // from the BTH to the end of the ICRC
  using next_header = Byte<std::uint8_t, 6>;
  using hop_limit = Byte<std::uint8_t, 7>;
  using sgid_prefix = Quad<std::uint64_t, 8>;
  using sgid_guid = Quad<std::uint64_t, 16>;
  using dgid_prefix = Quad<std::uint64_t, 24>;
  using dgid_guid = Quad<std::uint64_t, 32>;
};

// Base transport header.
struct Bth : sim::Layout<Bth, 12> {
  using opcode = Byte<std::uint8_t, 0>;
  using solicited = Byte<bool, 1, 7, 7>;
  using migrated = Byte<bool, 1, 6, 6>;
  using pad_count = Byte<std::uint32_t, 1, 5, 4>;
  using version = Byte<std::uint8_t, 1, 3, 0>;
  using pkey = Half<std::uint16_t, 2>;
  using variant = Byte<std::uint8_t, 4>;  // congestion marks, which the ICRC leaves out
  using dest_qp = Bits<std::uint32_t, 4, 23, 0>;
  using ack_request = Flag<8, 31>;
  using psn = Bits<std::uint32_t, 8, 23, 0>;
};

// Datagram extended transport header.
struct Deth : sim::Layout<Deth, 8> {
  using qkey = Bits<std::uint32_t, 0>;
  using source_qp = Bits<std::uint32_t, 4, 23, 0>;
};

struct XrcEth : sim::Layout<XrcEth, 4> {
  using srq = Bits<std::uint32_t, 0, 23, 0>;
};

// RDMA extended transport header.
struct Reth : sim::Layout<Reth, 16> {
  using address = Quad<std::uint64_t, 0>;
  using rkey = Bits<std::uint32_t, 8>;
  using dma_length = Bits<std::uint32_t, 12>;
};

struct AtomicEth : sim::Layout<AtomicEth, 28> {
  using address = Quad<std::uint64_t, 0>;
  using rkey = Bits<std::uint32_t, 8>;
  using swap_or_add = Quad<std::uint64_t, 12>;
  using compare = Quad<std::uint64_t, 20>;
};

// Acknowledge extended transport header.
struct Aeth : sim::Layout<Aeth, 4> {
  using syndrome = Byte<std::uint8_t, 0>;
  using msn = Bits<std::uint32_t, 0, 23, 0>;
};

struct AtomicAckEth : sim::Layout<AtomicAckEth, 8> {
  using original = Quad<std::uint64_t, 0>;
};

struct ImmDt : sim::Layout<ImmDt, 4> {
  using immediate = Bits<std::uint32_t, 0>;
};

// Invalidate extended transport header.
struct Ieth : sim::Layout<Ieth, 4> {
  using rkey = Bits<std::uint32_t, 0>;
};

}  // namespace hcasim::fabric::ib
