#include "driver_shim/subnet/directory.h"

#include "sim/invariant.h"

namespace hcasim::subnet {

Gid Node::gid() const {
  return {port.get<PortInfo::gid_prefix>(), info.get<NodeInfo::port_guid>()};
}

const Node* Directory::find(const Gid& gid) const {
  for (const auto& [lid, node] : nodes) {
    if (node.gid() == gid) return &node;
  }
  return nullptr;
}

std::uint8_t rate_code(fabric::LinkKind link) {
  switch (link) {
    case fabric::LinkKind::sdr: return 3;
    case fabric::LinkKind::ddr: return 6;
    case fabric::LinkKind::qdr:
    case fabric::LinkKind::fdr10: return 7;
    case fabric::LinkKind::fdr: return 12;
    case fabric::LinkKind::ethernet_10g: break;
  }
  broken_invariant("a managed subnet is InfiniBand");
}

}  // namespace hcasim::subnet
