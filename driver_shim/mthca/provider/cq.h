#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mthca/provider/context.h"
#include "models/mthca/layouts/cqe.h"
#include "sim/queue.h"

namespace hcasim::mthca::provider {

class Cq final : public verbs::Cq {
 public:
  static std::uint64_t ring_bytes(std::uint32_t entries) {
    return std::uint64_t{entries} * Cqe::size;
  }
  // With every entry the card's.
  static host::VirtualAddress allocate_ring(host::SimulatedAddressSpace& memory,
                                            std::uint32_t entries);

  Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec);

  bool has_completion() const override { return !landed_at_.empty(); }
  Errno move_ring(std::uint32_t capacity) override;
  // Drops a QP's completions.
  void purge(const Qp& qp);

  host::VirtualAddress buffer() const { return buffer_; }

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  std::optional<host::VirtualAddress> arm_record() const override;
  void release_memory() override;

  void watch();
  void on_written(Time now);
  bool expand_flush(Cqe cqe, const Qp& qp);
  void consume(std::uint32_t count);

  host::VirtualAddress address_of(std::uint32_t counter) const {
    return buffer_ + ring_bytes(counter % entries_);
  }
  Cqe read(std::uint32_t counter) const;
  void write(std::uint32_t counter, const Cqe& cqe);

  Context& context_;
  host::VirtualAddress buffer_;
  host::VirtualAddress consumer_record_;
  host::VirtualAddress arm_record_;
  std::uint32_t entries_;
  std::uint32_t consumed_ = 0;
  sim::Queue<Time> landed_at_;  // of each CQE that has not been read
};

}  // namespace hcasim::mthca::provider
