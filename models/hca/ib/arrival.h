#pragma once

#include "models/hca/ib/state.h"

namespace hcasim::hca::ib {

// The packet that the receive stage is working on, with whatever must survive a stall.
struct Arrival {
  std::uint32_t size() const { return payload.size(); }

  wire::Headers headers;
  Time began{};
  Transfer payload;
  // What the card itself makes to go with it: a datagram's GRH, or an atomic's operand.
  Transfer extra;
  std::uint8_t pkey_index = 0;  // that let it in
};

}  // namespace hcasim::hca::ib
