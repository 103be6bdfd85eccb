#pragma once

#include "models/hca/core.h"

namespace hcasim::hca::ib {

inline constexpr Qpn general_services_qpn{1};

constexpr wire::Transport transport_of(Service service) {
  switch (service) {
    case Service::rc: return wire::Transport::rc;
    case Service::uc: return wire::Transport::uc;
    case Service::ud: return wire::Transport::ud;
    case Service::xrc: return wire::Transport::xrc;
  }
  return wire::Transport::rc;
}

// The headers of a packet from `qp`, as far as they say where it goes.
inline wire::Headers addressed(const Chip& chip, const QueuePair& qp, const Path& path, Qpn to) {
  wire::Headers headers{.destination = path.destination,
                        .source = chip.lid,
                        .service_level = path.service_level,
                        .grh = path.global,
                        .transport = transport_of(qp.context.service),
                        .dest_qp = raw(to)};
  if (headers.grh) headers.grh->source = chip.gid;
  return headers;
}

inline wire::Headers addressed_to_peer(const Chip& chip, const QueuePair& qp) {
  return addressed(chip, qp, qp.context.path, qp.context.remote_qpn);
}

}  // namespace hcasim::hca::ib
