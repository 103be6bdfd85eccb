#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/host/memory.h"

namespace hcasim::i40iw {

// Where the driver has put the card's tables, each contiguous on the bus. The card caches them
// (its HMC). The sizes are assumed.
struct HostTables {
  static constexpr std::uint32_t qp_entries = 1U << 14;
  static constexpr std::uint32_t qp_bytes = 256;
  static constexpr std::uint32_t stag_entries = 1U << 18;
  static constexpr std::uint32_t stag_bytes = 32;
  static constexpr std::uint32_t pble_entries = 1U << 24;

  // The bits of an STag's index that lie above the table are the driver's to choose.
  static constexpr std::uint32_t stag_slot(hca::Key stag) {
    return (raw(stag) >> 8) % stag_entries;
  }

  host::BusAddress qps{};
  host::BusAddress stags{};
  host::BusAddress pbles{};
};

}  // namespace hcasim::i40iw
