#pragma once

#include <array>
#include <cstdint>

#include "driver_shim/verbs/work.h"

namespace hcasim::cm {

using Port = std::uint16_t;

// Each space has its own ports. The values are those of a service ID's bytes 4 and 5.
enum class PortSpace : std::uint16_t { ipoib = 0x0002, tcp = 0x0106, udp = 0x0111, ib = 0x013f };

struct Ip {
  std::uint8_t version = 4;
  std::array<std::uint8_t, 16> bytes{};  // an IPv4 address is the last four

  static Ip v4(std::uint32_t address);
  std::uint32_t low_word() const;
  bool is_any() const { return bytes == Ip{}.bytes; }
  bool operator==(const Ip&) const = default;
};

// The IP address only informs the other end: packets go by LID.
struct Address {
  verbs::Lid lid{};
  Port port = 0;
  Ip ip;  // 0.0.0.0 stands for 10.0.0.0 plus the LID
  PortSpace space = PortSpace::tcp;
};

}  // namespace hcasim::cm
