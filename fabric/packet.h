#pragma once

#include <array>
#include <cstdint>

#include "sim/buffer.h"
#include "sim/bytes.h"
#include "sim/span.h"

namespace hcasim::fabric {

enum class Protocol : std::uint8_t { infiniband, iwarp };

// A packet's real bytes, but for its padding, checksums and CRCs, which only a capture needs.
struct Packet {
  static constexpr std::uint32_t header_capacity = 104;

  ConstBytes header_bytes() const { return {header.data(), header_size}; }
  ConstBytes payload_bytes() const {
    return payload ? payload->bytes().first(payload_size) : ConstBytes{};
  }

  std::array<std::uint8_t, header_capacity> header{};
  std::uint8_t header_size = 0;
  Protocol protocol = Protocol::infiniband;
  bool corrupt = false;                // a CRC would fail, so the receiving card must discard it
  sim::Leg leg = sim::Leg::execution;  // for observers
  std::uint32_t payload_size = 0;
  sim::BufferRef payload;  // a duplicate shares it, so nobody may change it once it is sent
  sim::WorkId work = sim::WorkId::none;  // for observers
};

}  // namespace hcasim::fabric
