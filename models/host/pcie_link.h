#pragma once

#include <cstdint>
#include <vector>

#include "models/host/bus_timing.h"
#include "models/host/config.h"
#include "sim/queue.h"
#include "sim/time.h"

namespace hcasim::host {

// A PCIe link: each direction has wires of its own.
class PcieLink final : public BusTiming {
 public:
  explicit PcieLink(const PcieConfig& config);

  ReadTimes dma_read(Time now, std::uint64_t address, std::uint32_t length) override;
  Time dma_write(Time now, std::uint64_t address, std::uint32_t length) override;
  Time mmio_write(Time now, std::uint64_t address, std::uint32_t length) override;
  Time mmio_read_request(Time now) override;
  Time mmio_read_completion(Time now, std::uint64_t address, std::uint32_t length) override;

  Time tag_free_at() const override { return tag_free_at_[next_tag_]; }
  Time writes_end() const override { return writes_end_; }

 private:
  Time write_time(std::uint64_t address, std::uint32_t length) const;
  Time completion_time(std::uint64_t address, std::uint32_t length) const;
  ReadTimes request(Time now, std::uint64_t address, std::uint32_t length);
  Time send_to_host(Time now, Time duration);
  Time send_to_card(Time now, Time duration);

  PcieConfig config_;
  Rate rate_;
  std::uint32_t request_overhead_;
  std::uint32_t completion_overhead_;
  Time request_time_;
  Time longest_answer_time_;  // of the completions for one request

  // Towards the host. Writes use the gaps between the read requests that are already booked.
  Time writes_end_{};
  Time requests_end_{};
  sim::Queue<Time> request_starts_;
  // Towards the card.
  Time mmio_end_{};
  Time completions_end_{};

  std::vector<Time> tag_free_at_;  // used in turn, since reads complete in order
  std::uint32_t next_tag_ = 0;
};

}  // namespace hcasim::host
