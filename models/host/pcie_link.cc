#include "models/host/pcie_link.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sim/bytes.h"
#include "sim/invariant.h"

namespace hcasim::host {
namespace {

constexpr std::uint32_t dword = 4;

// What line coding and the link layer leave for TLPs, each way.
Rate tlp_rate(const PcieConfig& config) {
  constexpr std::array lane_gigabits{2.5 * 8 / 10, 5.0 * 8 / 10, 8.0 * 128 / 130, 16.0 * 128 / 130};
  invariant(config.generation >= 1 && config.generation <= lane_gigabits.size() && config.lanes > 0,
            "a PCIe slot has a known generation and some lanes");
  return Rate::from_gigabits(lane_gigabits[config.generation - 1] * config.lanes *
                             (100 - config.link_layer_percent) / 100);
}

// Around each TLP's header: framing, a sequence number and the LCRC.
std::uint32_t framing_bytes(const PcieConfig& config) { return config.generation < 3 ? 8 : 10; }
constexpr std::uint32_t request_header_bytes = 16;  // with a 64-bit address
constexpr std::uint32_t completion_header_bytes = 12;

// How many aligned blocks a range touches. An empty range is sent as one dword.
std::uint64_t blocks_touched(std::uint64_t address, std::uint32_t length, std::uint32_t block) {
  const std::uint64_t last = (address & (block - 1)) + std::max(length, 1U) - 1;
  return (last >> std::countr_zero(block)) + 1;
}

std::uint64_t link_bytes(std::uint64_t address, std::uint32_t length, std::uint32_t max_tlp_payload,
                         std::uint32_t tlp_overhead) {
  return blocks_touched(address, length, dword) * dword +
         blocks_touched(address, length, max_tlp_payload) * tlp_overhead;
}

}  // namespace

PcieLink::PcieLink(const PcieConfig& config)
    : config_{config},
      rate_{tlp_rate(config)},
      request_overhead_{framing_bytes(config) + request_header_bytes},
      completion_overhead_{framing_bytes(config) + completion_header_bytes},
      request_time_{rate_.time_for(request_overhead_)},
      longest_answer_time_{completion_time(0, config.max_read_request_bytes)},
      tag_free_at_(config.outstanding_reads) {
  invariant(std::has_single_bit(config.max_payload_bytes) &&
                std::has_single_bit(config.max_read_request_bytes) &&
                std::has_single_bit(config.completion_bytes) && config.outstanding_reads > 0,
            "TLP sizes are powers of two, and there is a tag");
}

PcieLink::ReadTimes PcieLink::dma_read(Time now, std::uint64_t address, std::uint32_t length) {
  while (!request_starts_.empty() && request_starts_.front() + request_time_ <= now) {
    request_starts_.pop();
  }
  const std::uint32_t limit = config_.max_read_request_bytes;
  while (true) {
    const std::uint32_t room = limit - static_cast<std::uint32_t>(address & (limit - 1));
    if (length <= room) return request(now, address, length);
    request(now, address, room);
    address += room;
    length -= room;
  }
}

// One read request, which holds a tag until the last of its completions has arrived.
PcieLink::ReadTimes PcieLink::request(Time now, std::uint64_t address, std::uint32_t length) {
  Time& tag_free = tag_free_at_[next_tag_];
  if (++next_tag_ == tag_free_at_.size()) next_tag_ = 0;

  const Time start = std::max({now, tag_free, writes_end_, requests_end_});
  request_starts_.push(start);
  requests_end_ = start + request_time_;

  const Time requested = requests_end_ + config_.latency;
  const Time answer = std::max({requested + config_.memory_latency, completions_end_, mmio_end_});
  const bool is_longest = length == config_.max_read_request_bytes;
  completions_end_ =
      answer + (is_longest ? longest_answer_time_ : completion_time(address, length));
  tag_free = completions_end_ + config_.latency;
  return {requested, tag_free};
}

Time PcieLink::dma_write(Time now, std::uint64_t address, std::uint32_t length) {
  return send_to_host(now, write_time(address, length));
}

Time PcieLink::mmio_write(Time now, std::uint64_t address, std::uint32_t length) {
  return send_to_card(now, write_time(address, length));
}

Time PcieLink::mmio_read_request(Time now) { return send_to_card(now, request_time_); }

Time PcieLink::mmio_read_completion(Time now, std::uint64_t address, std::uint32_t length) {
  return send_to_host(now, completion_time(address, length));
}

Time PcieLink::write_time(std::uint64_t address, std::uint32_t length) const {
  return rate_.time_for(link_bytes(address, length, config_.max_payload_bytes, request_overhead_));
}

Time PcieLink::completion_time(std::uint64_t address, std::uint32_t length) const {
  const std::uint32_t limit = std::min(config_.completion_bytes, config_.max_payload_bytes);
  return rate_.time_for(link_bytes(address, length, limit, completion_overhead_));
}

// Yields to each booked read request that falls due before it has finished, and to no other.
Time PcieLink::send_to_host(Time now, Time duration) {
  const Time start = std::max(now, writes_end_);
  writes_end_ = start + duration;
  while (!request_starts_.empty() && request_starts_.front() < writes_end_) {
    const Time request_end = request_starts_.front() + request_time_;
    writes_end_ += std::clamp(request_end - start, Time{0}, request_time_);
    request_starts_.pop();
  }
  return writes_end_ + config_.latency;
}

// The CPU's accesses pass waiting completions. Those already have their times, so the completions
// after them make up for the bytes.
Time PcieLink::send_to_card(Time now, Time duration) {
  const Time start = std::max(now, mmio_end_);
  mmio_end_ = start + duration;
  if (completions_end_ > start) completions_end_ += duration;
  return mmio_end_ + config_.latency;
}

}  // namespace hcasim::host
