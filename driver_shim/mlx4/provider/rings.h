#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mellanox/work_requests.h"
#include "driver_shim/verbs/driver.h"
#include "models/host/address_space.h"
#include "sim/queue.h"

namespace hcasim::mlx4::provider {

using mellanox::lengths_fit;
using mellanox::log2_up;
using mellanox::write_scatter_list;

// The ring of a send queue, one WQE to a slot.
class SendRing {
 public:
  struct Retired {
    std::uint64_t id;
    std::uint32_t counter;
  };

  // The slots that stay empty, since the card reads ahead.
  static std::uint32_t spare_slots(std::uint8_t log_stride);

  SendRing(host::SimulatedAddressSpace& memory, host::VirtualAddress base, verbs::RingShape shape);

  std::uint32_t stride() const { return shape_.stride(); }
  std::uint32_t head() const { return tail_ + static_cast<std::uint32_t>(ids_.size()); }
  std::uint32_t room() const;
  bool next_owner() const;

  // Hands the next slot to the card.
  void push(std::uint64_t id, ConstBytes wqe);
  // Marks as stale the slot that the last push brought into the card's reach.
  void stamp_ahead();
  // Frees the slots up to the one that a CQE names. Empty if that one is not in use.
  std::optional<Retired> retire(std::uint16_t counter);
  void reset();

 private:
  host::VirtualAddress slot(std::uint32_t counter) const;
  void format();
  void stamp(std::uint32_t counter);

  host::SimulatedAddressSpace& memory_;
  host::VirtualAddress base_;
  verbs::RingShape shape_;
  bool formatted_ = false;
  std::uint32_t tail_ = 0;
  sim::Queue<std::uint64_t> ids_;
};

class ReceiveRing {
 public:
  ReceiveRing(host::SimulatedAddressSpace& memory, host::VirtualAddress base,
              verbs::RingShape shape, host::VirtualAddress record)
      : memory_{memory}, base_{base}, shape_{shape}, record_{record} {}

  std::uint32_t room() const { return shape_.entries() - static_cast<std::uint32_t>(ids_.size()); }

  void push(const verbs::ReceiveRequest& request);
  // Receives complete in order. Empty if none is posted.
  std::optional<std::uint64_t> retire();
  void reset();

 private:
  void write_record();

  host::SimulatedAddressSpace& memory_;
  host::VirtualAddress base_;
  verbs::RingShape shape_;
  host::VirtualAddress record_;
  std::uint32_t head_ = 0;
  sim::Queue<std::uint64_t> ids_;
};

}  // namespace hcasim::mlx4::provider
