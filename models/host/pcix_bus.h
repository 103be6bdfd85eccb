#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/host/bus_timing.h"
#include "models/host/config.h"

namespace hcasim::host {

// A 64-bit PCI-X bus between the card and a bridge. Both directions share its wires. Reads are
// split: the bus is free between a request and its completions.
class PcixBus final : public BusTiming {
 public:
  // Around each transaction's data: two of address, the attributes, two for the target to answer,
  // and one to turn the bus around.
  static constexpr std::uint32_t overhead_clocks = 6;

  explicit PcixBus(const PcieConfig& config);

  ReadTimes dma_read(Time now, std::uint64_t address, std::uint32_t length) override;
  Time dma_write(Time now, std::uint64_t address, std::uint32_t length) override;
  Time mmio_write(Time now, std::uint64_t address, std::uint32_t length) override;
  Time mmio_read_request(Time now) override;
  Time mmio_read_completion(Time now, std::uint64_t address, std::uint32_t length) override;

  Time tag_free_at() const override { return tag_free_at_[next_tag_]; }
  Time writes_end() const override { return writes_end_; }

 private:
  Time duration(std::uint64_t address, std::uint32_t length, std::uint32_t max_burst) const;
  ReadTimes request(Time now, std::uint64_t address, std::uint32_t length);
  // Takes that much of the bus's free time from `earliest` on, and returns where it ends.
  Time book(Time now, Time earliest, Time duration);

  PcieConfig config_;
  Rate rate_;
  std::map<Time, Time> busy_;  // from when to when; no two touch

  // Each kind of transaction stays in order.
  Time writes_end_{};
  Time requests_end_{};
  Time completions_end_{};
  Time mmio_end_{};

  std::vector<Time> tag_free_at_;  // used in turn
  std::size_t next_tag_ = 0;
};

}  // namespace hcasim::host
