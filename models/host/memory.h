#pragma once

#include <cstdint>

#include "sim/bytes.h"

namespace hcasim::host {

inline constexpr std::uint32_t page_size = 4 * KiB;

// An address as a card sees it.
enum class BusAddress : std::uint64_t {};

constexpr BusAddress operator+(BusAddress address, std::uint64_t offset) {
  return BusAddress{raw(address) + offset};
}

// What answers DMA. An access may have any address and length: where nothing is mapped, reads
// give all-ones and writes are dropped.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual void read(BusAddress address, Bytes into) = 0;
  virtual void write(BusAddress address, ConstBytes from) = 0;
};

}  // namespace hcasim::host
