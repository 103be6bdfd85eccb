#include "models/host/pcix_bus.h"

#include <algorithm>

#include "sim/bytes.h"
#include "sim/invariant.h"

namespace hcasim::host {
namespace {

constexpr std::uint32_t bus_bytes = 8;

}  // namespace

PcixBus::PcixBus(const PcieConfig& config)
    : config_{config},
      rate_{Rate::from_gigabits(config.pcix_mhz * bus_bytes * 8 / 1000.0 *
                                (100 - config.link_layer_percent) / 100)},
      tag_free_at_(config.outstanding_reads) {
  invariant(config.outstanding_reads > 0, "a read may be outstanding");
}

BusTiming::ReadTimes PcixBus::dma_read(Time now, std::uint64_t address, std::uint32_t length) {
  const std::uint32_t limit = config_.max_read_request_bytes;
  for (; length > limit; address += limit, length -= limit) request(now, address, limit);
  return request(now, address, length);
}

BusTiming::ReadTimes PcixBus::request(Time now, std::uint64_t address, std::uint32_t length) {
  Time& tag_free = tag_free_at_[next_tag_];
  next_tag_ = (next_tag_ + 1) % tag_free_at_.size();

  const Time start = std::max({now, tag_free, writes_end_, requests_end_});
  requests_end_ = book(now, start, duration(0, bus_bytes, bus_bytes));
  const Time requested = requests_end_ + config_.latency;
  const Time at_bridge = requested + config_.memory_latency + config_.latency;
  completions_end_ = book(now, std::max({at_bridge, completions_end_, mmio_end_}),
                          duration(address, length, config_.completion_bytes));
  tag_free = completions_end_;
  return {requested, completions_end_};
}

Time PcixBus::dma_write(Time now, std::uint64_t address, std::uint32_t length) {
  writes_end_ =
      book(now, std::max(now, writes_end_), duration(address, length, config_.max_payload_bytes));
  return writes_end_ + config_.latency;
}

Time PcixBus::mmio_write(Time now, std::uint64_t address, std::uint32_t length) {
  mmio_end_ = book(now, std::max(now + config_.latency, mmio_end_),
                   duration(address, length, config_.max_payload_bytes));
  return mmio_end_;
}

Time PcixBus::mmio_read_request(Time now) { return mmio_write(now, 0, bus_bytes); }

Time PcixBus::mmio_read_completion(Time now, std::uint64_t address, std::uint32_t length) {
  return dma_write(now, address, length);
}

Time PcixBus::duration(std::uint64_t address, std::uint32_t length, std::uint32_t max_burst) const {
  const std::uint64_t bytes = std::max(length, 1U);
  const std::uint64_t clocks = divide_up(address % bus_bytes + bytes, bus_bytes) +
                               divide_up(bytes, max_burst) * overhead_clocks;
  return rate_.time_for(clocks * bus_bytes);
}

// What is booked stays where it is, and the new transfer is disconnected around it.
Time PcixBus::book(Time now, Time earliest, Time duration) {
  while (!busy_.empty() && busy_.begin()->second < now) busy_.erase(busy_.begin());

  auto next = busy_.upper_bound(earliest);
  if (next != busy_.begin() && std::prev(next)->second >= earliest) --next;
  Time begin = earliest;
  Time end = earliest;
  for (; next != busy_.end() && next->first < end + duration; next = busy_.erase(next)) {
    duration -= std::max(next->first - end, Time{0});
    begin = std::min(begin, next->first);
    end = next->second;
  }
  end += duration;

  Time busy_until = end;
  if (next != busy_.end() && next->first == end) {
    busy_until = next->second;
    busy_.erase(next);
  }
  busy_.emplace(begin, busy_until);
  return end;
}

}  // namespace hcasim::host
