#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mellanox/cq.h"
#include "driver_shim/mthca/provider/context.h"
#include "models/mthca/layouts/cqe.h"

namespace hcasim::mthca::provider {

class Cq final : public mellanox::Cq<Cqe> {
 public:
  static std::uint64_t ring_bytes(std::uint32_t entries) {
    return std::uint64_t{entries} * Cqe::size;
  }
  // With every entry the card's.
  static host::VirtualAddress allocate_ring(host::SimulatedAddressSpace& memory,
                                            std::uint32_t entries);

  Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec);

  Errno move_ring(std::uint32_t capacity) override;
  // Drops a QP's completions.
  void purge(const Qp& qp);

  host::VirtualAddress buffer() const { return ring().buffer; }

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  std::optional<host::VirtualAddress> arm_record() const override;
  bool is_ready(std::uint32_t counter) const override;
  void put_unread(std::uint32_t counter, Cqe cqe) override { write(counter, cqe); }

  bool expand_flush(Cqe cqe, const Qp& qp);
  void consume(std::uint32_t count);

  Context& context_;
  host::VirtualAddress consumer_record_;
  host::VirtualAddress arm_record_;
};

}  // namespace hcasim::mthca::provider
