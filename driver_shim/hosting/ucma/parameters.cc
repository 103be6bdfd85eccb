#include "driver_shim/hosting/ucma/parameters.h"

namespace hcasim::hosting::ucma {

cm::Offer offer_of(const rdma_ucm_conn_param& parameters) {
  const ConstBytes data{parameters.private_data, parameters.private_data_len};
  return {.private_data = {data.begin(), data.end()},
          .responder_resources = parameters.responder_resources,
          .initiator_depth = parameters.initiator_depth,
          .rnr_retry = std::min<std::uint8_t>(parameters.rnr_retry_count, 7),
          .retry_count = std::min<std::uint8_t>(parameters.retry_count, 7),
          .flow_control = parameters.flow_control != 0,
          .has_srq = parameters.srq != 0};
}

verbs::Qpn qpn_of(const rdma_ucm_conn_param& parameters) {
  constexpr std::uint32_t max_qpn = 0xff'ffff;
  return verbs::Qpn{parameters.qp_num & max_qpn};
}

rdma_ucm_conn_param peer_parameters(const cm::Connection& connection) {
  const cm::Offer& offer = connection.peer;
  rdma_ucm_conn_param parameters{.responder_resources = offer.initiator_depth,
                                 .initiator_depth = offer.responder_resources};
  put_private_data(connection, parameters);
  return parameters;
}

}  // namespace hcasim::hosting::ucma
