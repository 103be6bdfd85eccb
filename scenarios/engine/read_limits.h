#pragma once

#include <algorithm>

#include "driver_shim/verbs/device.h"
#include "scenarios/engine/node.h"

namespace hcasim::scenarios {

// Lowers the numbers of outstanding reads to what the two cards allow.
inline verbs::ConnectionSettings within_read_limits(verbs::ConnectionSettings settings,
                                                    const Node& own, const Node& peer) {
  const verbs::DeviceAttributes& near = own.device().driver().attributes();
  const verbs::DeviceAttributes& far = peer.device().driver().attributes();
  settings.max_dest_rd_atomic = std::min(settings.max_dest_rd_atomic, near.max_qp_rd_atom);
  settings.max_rd_atomic =
      std::min({settings.max_rd_atomic, near.max_qp_init_rd_atom, far.max_qp_rd_atom});
  return settings;
}

}  // namespace hcasim::scenarios
