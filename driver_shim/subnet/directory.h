#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/subnet/defaults.h"
#include "driver_shim/subnet/mad.h"
#include "fabric/config.h"

namespace hcasim::subnet {

// What a node with one port says of itself.
struct Node {
  Lid lid() const { return port.get<PortInfo::lid>(); }
  Gid gid() const;
  std::uint8_t mtu() const { return port.get<PortInfo::active_mtu>(); }

  NodeInfo info;
  NodeDescription description;
  PortInfo port;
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
