#pragma once

#include <array>
#include <cstdint>

#include "sim/bytes.h"
#include "sim/time.h"

namespace hcasim::host {

// A store by the CPU, or one write-combined burst of them.
struct MmioWrite {
  static constexpr std::uint32_t capacity = 512;

  ConstBytes data() const { return {bytes.data(), size}; }

  std::uint32_t bar = 0;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  Time sent{};  // when it left the CPU; for observers only
  std::array<std::uint8_t, capacity> bytes{};
};

// A card, as the bus sees it. Each access is delivered when its last byte arrives, which need not
// be on an edge of the card's clock.
class PciFunction {
 public:
  virtual ~PciFunction() = default;

  virtual void on_write(const MmioWrite& write) = 0;
  virtual void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) = 0;
};

}  // namespace hcasim::host
