#pragma once

#include "models/hca/core.h"

namespace hcasim::hca::ib {

inline constexpr Qpn subnet_management_qpn{0};
inline constexpr Qpn general_services_qpn{1};
inline constexpr Qpn multicast_qpn{0xff'ffff};

constexpr wire::Transport transport_of(Service service) {
  switch (service) {
    case Service::rc: return wire::Transport::rc;
    case Service::uc: return wire::Transport::uc;
    case Service::ud: return wire::Transport::ud;
    case Service::xrc: return wire::Transport::xrc;
  }
  return wire::Transport::rc;
}

// A path with no LID, as programs written for RoCE make, can still name the port by its GID.
inline Lid destination_of(const Chip& chip, const Path& path) {
  const bool is_own_gid = path.global && path.global->destination == chip.gid;
  return path.destination == Lid{} && is_own_gid ? chip.lid : path.destination;
}

// The headers of a packet from `qp`, as far as they say where it goes.
inline wire::Headers addressed(const Chip& chip, const QueuePair& qp, const Path& path, Qpn to) {
  wire::Headers headers{.destination = destination_of(chip, path),
                        .source = chip.lid,
                        .service_level = path.service_level,
                        .grh = path.global,
                        .transport = transport_of(qp.context.service),
                        .pkey = chip.pkey_at(qp.context.pkey_index),
                        .dest_qp = raw(to)};
  if (headers.grh) headers.grh->source = chip.gid;
  return headers;
}

inline wire::Headers addressed_to_peer(const Chip& chip, const QueuePair& qp) {
  return addressed(chip, qp, qp.context.path, qp.context.remote_qpn);
}

// The protection domain of the keys that a request names. Nothing for an XRC request whose SRQ is
// not one of the QP's XRC domain.
inline std::optional<Pd> domain_of(const Core& core, const QueuePair& qp,
                                   const wire::Headers& request) {
  if (qp.context.service != Service::xrc) return qp.context.pd;
  const SrqContext* srq = core.srqs.find(Srqn{request.xrc_srq});
  if (srq == nullptr || !srq->xrc_cq || srq->xrcd != qp.context.xrcd) return std::nullopt;
  return srq->pd;
}

}  // namespace hcasim::hca::ib
