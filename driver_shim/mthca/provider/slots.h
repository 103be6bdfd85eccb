#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/specs.h"
#include "models/mthca/layouts/wqe.h"
#include "sim/queue.h"

namespace hcasim::mthca::provider {

// The WQEs of one queue, named by their addresses as the card knows them.
class Slots {
 public:
  Slots(host::SimulatedAddressSpace& memory, host::VirtualAddress buffer, std::uint32_t offset,
        verbs::RingShape shape)
      : memory_{memory}, buffer_{buffer}, offset_{offset}, shape_{shape} {}

  std::uint32_t count() const { return shape_.entries(); }
  std::uint32_t stride() const { return shape_.stride(); }
  // The index wraps.
  std::uint32_t address(std::uint64_t index) const {
    return offset_ + static_cast<std::uint32_t>(index % count()) * stride();
  }
  std::uint32_t index_of(std::uint32_t address) const { return (address - offset_) / stride(); }

  NextSegment link(std::uint32_t address) const;
  void write(std::uint32_t address, ConstBytes bytes) { memory_.write(buffer_ + address, bytes); }
  template <typename Change>
  void edit_link(std::uint32_t address, Change change) {
    NextSegment segment = link(address);
    change(segment);
    write(address, segment.bytes);
  }

  // For receives. Each writes the whole of `nda_op`.
  void point(std::uint32_t from, std::uint32_t to);
  void unlink(std::uint32_t address);
  // Returns the WQE's size in units. Only a list that is `terminated` ends with a mark.
  std::uint8_t write_scatter_list(std::uint32_t address, verbs::SgeList sges, bool terminated);

 private:
  host::SimulatedAddressSpace& memory_;
  host::VirtualAddress buffer_;
  std::uint32_t offset_;
  verbs::RingShape shape_;
};

// The requests of a queue that completes in order.
class Posted {
 public:
  struct Retired {
    std::uint64_t id;
    std::uint32_t counter;
  };

  std::uint64_t head() const { return tail_ + ids_.size(); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(ids_.size()); }
  void push(std::uint64_t id) { ids_.push(id); }
  // Frees the WQE at that address, and all before it. Nothing if it is not posted.
  std::optional<Retired> retire(const Slots& slots, std::uint32_t address);

 private:
  std::uint64_t tail_ = 0;
  sim::Queue<std::uint64_t> ids_;
};

}  // namespace hcasim::mthca::provider
