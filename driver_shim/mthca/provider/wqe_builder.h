#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>

#include "driver_shim/verbs/qp.h"
#include "models/mthca/layouts/wqe.h"

namespace hcasim::mthca::provider {

using WqeBytes = boost::container::static_vector<std::uint8_t, mellanox::max_send_wqe_bytes>;

// What a send WQE needs besides its request.
struct WqeSetting {
  const verbs::QpSpec& qp;
  hca::Lid lid{};
  std::uint32_t counter = 0;
  std::optional<verbs::Sge> vector;  // where Tavor is to find a datagram's address vector
};

// A whole send WQE, with an empty link. The request must fit the QP. This also writes the vector.
WqeBytes build_send(const verbs::SendRequest& request, const WqeSetting& setting,
                    host::SimulatedAddressSpace& memory);

}  // namespace hcasim::mthca::provider
