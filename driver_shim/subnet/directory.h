#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/subnet/mad.h"
#include "fabric/config.h"

namespace hcasim::subnet {

// As OpenSM has it by default: 4.096 us times two to this power, which is about a second.
inline constexpr std::uint8_t packet_lifetime = 18;
// The only one. It is a P_Key without the bit for full membership.
inline constexpr std::uint16_t default_partition = verbs::default_pkey & 0x7fff;

// What a node with one port says of itself.
struct Node {
  Lid lid() const { return port.get<mlx4::PortInfo::lid>(); }
  Gid gid() const;
  std::uint8_t mtu() const { return port.get<mlx4::PortInfo::active_mtu>(); }

  mlx4::NodeInfo info;
  mlx4::NodeDescription description;
  mlx4::PortInfo port;
};

// The subnet, as far as the manager has set it up.
struct Directory {
  // Null if no port has it.
  const Node* find(const Gid& gid) const;

  std::map<Lid, Node> nodes;
  std::uint8_t rate = 0;  // of every link, as a code
};

std::uint8_t rate_code(fabric::LinkKind link);

}  // namespace hcasim::subnet
