#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/subnet/directory.h"

namespace hcasim::subnet {

// The SMPs that bring one port from INIT to ACTIVE: Get of NodeInfo, NodeDescription and PortInfo,
// then a Set of PortInfo for its addresses, for ARMED and for ACTIVE. Each follows from the last
// response, so a port that is already part of the way there skips what it does not need.
class Activation {
 public:
  Activation(Lid lid, Lid manager) : lid_{lid}, manager_{manager} {}

  // The first request. The manager numbers the transactions.
  static Mad start();
  // The request that follows a response, or nothing if the port is active or its link is down.
  std::optional<Mad> after(const Mad& response);

  // Null until the port has taken its LID.
  const Node* node() const { return is_addressed() ? &node_ : nullptr; }

 private:
  bool is_addressed() const;
  std::optional<Mad> next_change() const;

  Lid lid_;
  Lid manager_;
  Node node_;
};

}  // namespace hcasim::subnet
