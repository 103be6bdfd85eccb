#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "models/hca/types.h"

// How one port names another.
namespace hcasim::verbs {

using hca::Lid;
using hca::Qpn;

inline constexpr std::uint8_t first_port = 1;
inline constexpr std::uint16_t default_pkey = 0xffff;
inline constexpr std::uint64_t default_subnet_prefix = 0xfe80'0000'0000'0000;

// Both halves are numbers, in the host's byte order.
struct Gid {
  std::uint64_t prefix = 0;
  std::uint64_t guid = 0;

  friend auto operator<=>(const Gid&, const Gid&) = default;
};

constexpr bool is_multicast(const Gid& gid) { return gid.prefix >> 56 == 0xff; }
constexpr bool is_multicast(Lid lid) { return raw(lid) >= 0xc000 && raw(lid) != 0xffff; }
inline constexpr Qpn multicast_qpn{0xff'ffff};

// There is no subnet administrator to ask for a path, so a port's GUID follows from its LID.
constexpr std::uint64_t guid_of(Lid lid) { return 0x0002'c903'0000'0000 | raw(lid); }
constexpr Gid gid_of(Lid lid) { return {default_subnet_prefix, guid_of(lid)}; }

// What goes in a GRH.
struct GlobalRoute {
  Gid dgid;
  std::uint32_t flow_label = 0;
  std::uint8_t sgid_index = 0;
  std::uint8_t hop_limit = 1;
  std::uint8_t traffic_class = 0;

  friend bool operator==(const GlobalRoute&, const GlobalRoute&) = default;
};

struct Path {
  Lid dlid{};
  std::uint8_t service_level = 0;
  std::uint8_t source_path_bits = 0;
  std::uint8_t static_rate = 0;  // as the verbs number it; 0 is the port's own
  std::uint8_t port = first_port;
  std::optional<GlobalRoute> grh;

  friend bool operator==(const Path&, const Path&) = default;
};

}  // namespace hcasim::verbs
