#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/specs.h"
#include "models/i40iw/layouts/cqe.h"
#include "models/i40iw/layouts/registers.h"
#include "sim/queue.h"

namespace hcasim::i40iw::provider {

class Context;
class WorkRing;

class Cq final : public verbs::Cq {
 public:
  Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec);

  bool has_completion() const override;
  // Marks a QP's entries to be skipped.
  void purge(hca::Qpn qpn);

  // The memory that the card reads and writes.
  const verbs::CqSpec& spec() const { return spec_; }

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  void release_memory() override;

  void on_written(Time now);
  // Null if the entry has been purged, or is a flush with nothing left to flush.
  WorkRing* ring_of(const Cqe& cqe) const;
  verbs::Completion complete(Cqe cqe, WorkRing& ring);

  // Places count from the oldest entry that has not been consumed.
  host::VirtualAddress address_of(std::size_t place) const;
  Cqe read(std::size_t place) const;
  void skip_dead_entries();
  void consume();
  void write_shadow();

  Context& context_;
  verbs::CqSpec spec_;
  CqShadow shadow_;
  std::uint64_t consumed_ = 0;
  sim::Queue<Time> landed_at_;  // of each entry that has not been consumed
};

}  // namespace hcasim::i40iw::provider
