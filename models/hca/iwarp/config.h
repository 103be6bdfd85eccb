#pragma once

#include <chrono>
#include <cstdint>

#include "sim/bytes.h"
#include "sim/time.h"

namespace hcasim::hca::iwarp {

// The parameters of a card's TCP.
struct Config {
  std::uint32_t window_bytes = 256 * KiB;
  Time retransmit_timeout = std::chrono::milliseconds{1};  // doubles with each one in a row
  std::uint32_t retransmit_limit = 10;
};

}  // namespace hcasim::hca::iwarp
