#include "driver_shim/cm/connection.h"

#include <bit>

namespace hcasim::cm {

bool is_valid(const Offer& offer, std::size_t room) {
  return offer.private_data.size() <= room && offer.rnr_retry < 8 && offer.retry_count < 8 &&
         offer.timeout < 32 && offer.min_rnr_timer < 32 &&
         offer.starting_psn.value_or(0) <= verbs::max_psn && std::has_single_bit(offer.path_mtu) &&
         offer.path_mtu >= 256 && offer.path_mtu <= 4096;
}

// The reply has the last word on reads, and the request on the path.
verbs::ConnectionSettings Connection::qp_settings() const {
  const Offer& request = active ? local : peer;
  return {.path_mtu = request.path_mtu,
          .timeout = request.timeout,
          .retry_count = request.retry_count,
          .rnr_retry = peer.rnr_retry,
          .min_rnr_timer = local.min_rnr_timer,
          .max_rd_atomic = active ? peer.responder_resources : local.initiator_depth,
          .max_dest_rd_atomic = active ? peer.initiator_depth : local.responder_resources,
          .starting_psn = peer.starting_psn.value_or(0)};
}

verbs::Peer Connection::qp_peer() const {
  return {.lid = peer_address.lid, .qpn = peer_qpn, .starting_psn = local.starting_psn.value_or(0)};
}

}  // namespace hcasim::cm
