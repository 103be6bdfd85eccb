#pragma once

#include <algorithm>

#include "driver_shim/hosting/ucma/transport.h"

// Between a program's connection parameters and a manager's offers.
namespace hcasim::hosting::ucma {

cm::Offer offer_of(const rdma_ucm_conn_param& parameters);
verbs::Qpn qpn_of(const rdma_ucm_conn_param& parameters);

// The peer's limits on reads are turned round, to what this end must have in order to match them.
rdma_ucm_conn_param peer_parameters(const cm::Connection& connection);

template <typename Parameters>
void put_private_data(const cm::Connection& connection, Parameters& parameters) {
  const cm::PrivateData& data = connection.peer.private_data;
  parameters.private_data_len =
      static_cast<std::uint8_t>(std::min<std::size_t>(data.size(), UINT8_MAX));
  std::copy_n(data.begin(), parameters.private_data_len, parameters.private_data);
}

}  // namespace hcasim::hosting::ucma
