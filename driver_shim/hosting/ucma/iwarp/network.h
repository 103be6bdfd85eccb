#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "driver_shim/hosting/ucma/transport.h"

namespace hcasim::hosting::ucma::iwarp {

// Joins the addresses that programs use, which are the loopback interface's, to the cards' own.
struct Network {
  // The calling card and port, then those that are called.
  using Call = std::tuple<verbs::Lid, cm::Port, verbs::Lid, cm::Port>;

  std::map<std::uint32_t, verbs::Lid> cards;  // by IPv4 address
  std::map<Call, Terms> calls;                // as the called end is to see them
};

}  // namespace hcasim::hosting::ucma::iwarp
