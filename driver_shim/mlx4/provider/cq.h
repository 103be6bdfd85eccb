#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/driver.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"
#include "sim/queue.h"

namespace hcasim::mlx4::provider {

class Context;

class Cq final : public verbs::Cq {
 public:
  // For a CQ that the driver has made from `spec`.
  Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec);

  bool has_completion() const override { return !landed_at_.empty(); }
  // Drops a QP's completions, and closes the gaps.
  void purge(hca::Qpn qpn);

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  void release_memory() override;

  void on_written(Time now);
  std::uint64_t buffer_bytes() const { return std::uint64_t{entries_} * entry_bytes_; }
  host::VirtualAddress address_of(std::uint32_t counter) const;
  Cqe read(std::uint32_t counter) const;
  void consume();

  Context& context_;
  host::VirtualAddress buffer_;
  host::VirtualAddress record_address_;
  std::uint32_t entries_;
  std::uint32_t entry_bytes_;
  CqDoorbellRecord record_;
  std::uint32_t consumed_ = 0;
  sim::Queue<Time> landed_at_;  // for each valid entry
};

}  // namespace hcasim::mlx4::provider
