#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/i40iw/provider/wqe_builder.h"
#include "driver_shim/verbs/specs.h"
#include "sim/queue.h"

namespace hcasim::i40iw::provider {

// What a CQE does not repeat of its request.
struct Posted {
  std::uint64_t id = 0;
  std::uint32_t quantum = 0;  // where its WQE starts in the ring
  std::uint32_t counter = 0;  // how many sends came before it
  std::uint32_t length = 0;
};

// A ring of quanta, and the requests in it that have not been polled.
class WorkRing {
 public:
  std::uint32_t outstanding() const { return static_cast<std::uint32_t>(posted_.size()); }
  // Each forgets the request that it returns, and any before it.
  std::optional<Posted> retire(std::uint32_t quantum);
  std::optional<Posted> retire_oldest();

  // The card flushes a queue once. When that CQE has been used up, it must be asked for another.
  void note_flushed() { flushed_ = true; }
  bool needs_another_flush() const { return flushed_ && posted_.empty(); }

 protected:
  WorkRing(host::SimulatedAddressSpace& memory, host::VirtualAddress start, verbs::RingShape shape)
      : memory_{&memory},
        start_{start},
        quanta_{static_cast<std::uint32_t>(shape.bytes() / quantum_bytes)} {}

  std::uint32_t index_of(std::uint64_t position) const {
    return static_cast<std::uint32_t>(position % quanta_);
  }
  host::VirtualAddress address_of(std::uint64_t position) const {
    return start_ + std::uint64_t{index_of(position)} * quantum_bytes;
  }
  // At the head, with the valid bit of this lap.
  void write(Wqe wqe);

  host::SimulatedAddressSpace* memory_;
  host::VirtualAddress start_;
  std::uint32_t quanta_;
  std::uint64_t head_ = 0;  // in quanta, over all laps
  sim::Queue<Posted> posted_;
  bool flushed_ = false;
};

class SendRing : public WorkRing {
 public:
  // The first quantum is the driver's.
  SendRing(host::SimulatedAddressSpace& memory, host::VirtualAddress start, verbs::RingShape shape)
      : WorkRing{memory, start, shape} {
    head_ = 1;
  }

  std::uint32_t next_counter() const { return counter_; }
  void push(const verbs::SendRequest& request, const Wqe& wqe);

 private:
  void make_invalid(std::uint64_t position, std::uint32_t quanta);

  std::uint32_t counter_ = 0;
};

class ReceiveRing : public WorkRing {
 public:
  ReceiveRing(host::SimulatedAddressSpace& memory, host::VirtualAddress start,
              verbs::RingShape shape)
      : WorkRing{memory, start, shape} {}

  void push(const verbs::ReceiveRequest& request);
};

}  // namespace hcasim::i40iw::provider
