#pragma once

#include <cstdint>

#include "sim/time.h"

namespace hcasim::hca::iwarp {

// The parameters of a card's TCP.
struct Config {
  std::uint32_t window_bytes = 0;  // at least two segments, since every second is acknowledged
  Time retransmit_timeout{};       // doubles with each one in a row
  std::uint32_t retransmit_limit = 0;
};

}  // namespace hcasim::hca::iwarp
