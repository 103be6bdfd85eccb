#include "models/host/pcie.h"

#include <algorithm>
#include <utility>

#include "models/host/pcie_link.h"
#include "models/host/pcix_bus.h"
#include "sim/invariant.h"
#include "sim/thread.h"

namespace hcasim::host {
namespace {

constexpr BusAddress msi_address{0xfee0'0000};
constexpr std::uint32_t msi_size = 4;

template <typename T>
Time first_arrival(const sim::Queue<T>& queue) {
  return queue.empty() ? never : queue.front().arrival;
}

void check_burst(const sim::BufferRef& buffer, std::uint32_t offset, std::uint32_t length) {
  invariant(buffer && std::uint64_t{offset} + length <= sim::Buffer::capacity,
            "a DMA burst lies within its buffer");
}

std::unique_ptr<BusTiming> timing_of(const PcieConfig& config) {
  if (config.pcix_mhz != 0) return std::make_unique<PcixBus>(config);
  return std::make_unique<PcieLink>(config);
}

}  // namespace

Pcie::Pcie(sim::Simulation& simulation, const PcieConfig& config, Memory& memory)
    : Stage{simulation.scheduler, Clock::continuous()},
      config_{config},
      memory_{memory},
      link_{timing_of(config)} {}

void Pcie::mmio_write(std::uint32_t bar, std::uint64_t offset, ConstBytes data) {
  invariant(function_ != nullptr, "a card is plugged in");
  invariant(data.size() <= MmioWrite::capacity, "an MMIO write is at most one burst");
  const Time now = scheduler().now();
  const auto size = static_cast<std::uint32_t>(data.size());
  Store store{link_->mmio_write(now, offset, size), {bar, offset, size, now}};
  std::ranges::copy(data, store.write.bytes.begin());
  issued_.emit({BusTransfer::Kind::mmio_write, store.arrival});
  stored_.emit(store.write);
  stores_.push(store);
  if (stores_.size() == 1) wake();
}

void Pcie::mmio_read(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  invariant(function_ != nullptr, "a card is plugged in");
  sim::sleep_until(link_->mmio_read_request(sim::now()));
  function_->on_read(bar, offset, into);
  const auto size = static_cast<std::uint32_t>(into.size());
  sim::sleep_until(link_->mmio_read_completion(sim::now(), offset, size));
}

void Pcie::peek(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  invariant(function_ != nullptr, "a card is plugged in");
  function_->on_read(bar, offset, into);
}

void Pcie::set_interrupt_handler(std::uint32_t vector, std::function<void()> handler) {
  interrupt_handlers_[vector] = std::move(handler);
}

Time Pcie::read(BusAddress address, sim::BufferRef into, std::uint32_t offset,
                std::uint32_t length) {
  check_burst(into, offset, length);
  const BusTiming::ReadTimes times = link_->dma_read(scheduler().now(), raw(address), length);
  issued_.emit({BusTransfer::Kind::dma_read, times.completed});
  reads_.push({times.requested, {address, std::move(into), offset, length}});
  if (reads_.size() == 1) wake();
  return times.completed;
}

Time Pcie::write(BusAddress address, sim::BufferRef from, std::uint32_t offset,
                 std::uint32_t length) {
  check_burst(from, offset, length);
  return post({address, std::move(from), offset, length}, 0);
}

Time Pcie::interrupt(std::uint32_t vector) {
  return post({.address = msi_address, .length = msi_size}, vector);
}

Time Pcie::post(Burst burst, std::uint32_t vector) {
  const std::uint32_t length = burst.length;
  const Time arrival = link_->dma_write(scheduler().now(), raw(burst.address), length);
  issued_.emit({BusTransfer::Kind::dma_write, arrival});
  writes_.push({arrival, std::move(burst), bytes_written_, vector});
  bytes_written_ += length;
  if (writes_.size() == 1) wake();
  return arrival;
}

// A burst keeps its room until its last byte has left the card.
Time Pcie::write_room_at(std::uint32_t length) const {
  const auto must_leave = [&](const Write& write) {
    return bytes_written_ - write.bytes_before + length > config_.write_buffer_bytes;
  };
  if (writes_.empty() || !must_leave(writes_.front())) return Time{0};
  const auto first_to_stay = std::partition_point(writes_.begin(), writes_.end(), must_leave);
  return std::prev(first_to_stay)->arrival - config_.latency;
}

void Pcie::tick(Time now) {
  while (first_arrival(writes_) <= now) {
    // A handler may post again, so the write leaves the queue first.
    const Write write = std::move(writes_.front());
    writes_.pop();
    land(write);
  }
  while (first_arrival(reads_) <= now) {
    const Burst& burst = reads_.front().burst;
    memory_.read(burst.address, burst.bytes());
    reads_.pop();
  }
  while (first_arrival(stores_) <= now) {
    function_->on_write(stores_.front().write);
    stores_.pop();
  }
}

void Pcie::land(const Write& write) {
  const Burst& burst = write.burst;
  if (burst.buffer) {
    memory_.write(burst.address, burst.bytes());
    written_.emit({write.arrival, burst.address, burst.length, burst.bytes()});
    return;
  }
  const auto handler = interrupt_handlers_.find(write.vector);
  if (handler != interrupt_handlers_.end() && handler->second) handler->second();
}

Time Pcie::next_wake() const {
  return std::min({first_arrival(writes_), first_arrival(reads_), first_arrival(stores_)});
}

}  // namespace hcasim::host
