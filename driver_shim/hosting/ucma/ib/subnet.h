#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/hosting/ucma/transport.h"
#include "driver_shim/verbs/attributes.h"

namespace hcasim::hosting::ucma::ib {

struct Port {
  std::uint64_t node_guid = 0;
  verbs::PortAttributes attributes;
};

// What IPoIB and a subnet administrator would know: which port has an address, and which LID a
// group.
class Subnet {
 public:
  const Port& add(std::uint32_t address, const Port& port) { return ports_[address] = port; }
  // Null if no port has it.
  const Port* port_at(const SocketAddress& address) const;

  // A group is made by its first member, and lasts. The address 0 asks for a new one.
  Result<verbs::Path> path_to_group(const SocketAddress& group, cm::PortSpace space);

 private:
  std::map<std::uint32_t, Port> ports_;
  std::map<verbs::Gid, verbs::Lid> groups_;
};

ib_user_path_rec path_record(const Port& from, const Port& to);
std::uint32_t path_mtu(const Port& from, const Port& to);

}  // namespace hcasim::hosting::ucma::ib
