#pragma once

#include <cstdint>

namespace hcasim::hosting::uverbs {

// The kernel's numbers, which the program's libibverbs shares.
enum class QpType : std::uint8_t {
  any = 0,  // to the connection manager
  rc = 2,
  uc = 3,
  ud = 4,
  raw_packet = 8,
  xrc_send = 9,
  xrc_receive = 10,
  driver = 0xff,
};

}  // namespace hcasim::hosting::uverbs
