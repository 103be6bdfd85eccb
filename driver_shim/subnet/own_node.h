#pragma once

#include "driver_shim/subnet/directory.h"

// The manager's port is a node of the subnet too, which diagnostic tools ask about.
namespace hcasim::subnet {

Node own_node(Lid lid, fabric::LinkKind link);

// Answers a Get of NodeInfo, NodeDescription, PortInfo or SMInfo, and refuses anything else.
Mad answer_own_smp(const Node& node, const Mad& request);

}  // namespace hcasim::subnet
