#pragma once

#include <cstdint>

#include "sim/time.h"

namespace hcasim::host {

// The timing of a slot, with no data and no events. Each call books one transfer that is issued at
// `now`, and no later call changes its answer.
class BusTiming {
 public:
  struct ReadTimes {
    Time requested;  // the last request reaches the host
    Time completed;  // the last completion reaches the card
  };

  virtual ~BusTiming() = default;

  virtual ReadTimes dma_read(Time now, std::uint64_t address, std::uint32_t length) = 0;
  // These return when the last byte reaches the far end.
  virtual Time dma_write(Time now, std::uint64_t address, std::uint32_t length) = 0;
  virtual Time mmio_write(Time now, std::uint64_t address, std::uint32_t length) = 0;
  virtual Time mmio_read_request(Time now) = 0;
  virtual Time mmio_read_completion(Time now, std::uint64_t address, std::uint32_t length) = 0;

  // When another read request may leave, and when the writes so far have all left the card.
  virtual Time tag_free_at() const = 0;
  virtual Time writes_end() const = 0;
};

}  // namespace hcasim::host
