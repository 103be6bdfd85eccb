#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/layout.h"

namespace hcasim::i40iw {

// Every structure of this card is made of little-endian 64-bit words.
template <typename Self, std::size_t Size>
using Words = sim::Layout<Self, Size, boost::endian::order::little>;

// The valid bit of a ring's entry is 1 on the first lap, and flips at each wrap.
constexpr bool polarity(std::uint64_t counter, std::uint32_t entries) {
  return counter / entries % 2 == 0;
}

}  // namespace hcasim::i40iw
