#pragma once

#include <cstdint>
#include <functional>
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
  verbs::Errno move_ring(std::uint32_t capacity) override;
  // Drops the completions of a QP, or of an XRC SRQ, and closes the gaps.
  void purge(hca::Qpn qpn);
  void purge(hca::Srqn srqn);

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  void release_memory() override;

  bool retire(const Cqe& cqe, verbs::Completion& completion);
  void purge_if(const std::function<bool(const Cqe&)>& drop);
  void watch();
  void on_written(Time now);
  std::uint64_t buffer_bytes() const { return std::uint64_t{entries_} * entry_bytes_; }
  host::VirtualAddress address_of(std::uint32_t counter) const;
  Cqe read(std::uint32_t counter) const;
  void write(std::uint32_t counter, Cqe cqe);
  void consume();
  void publish_index();

  Context& context_;
  host::VirtualAddress buffer_;
  host::VirtualAddress record_address_;
  std::uint32_t entries_;
  std::uint32_t entry_bytes_;
  bool timestamps_;
  CqDoorbellRecord record_;
  std::uint32_t consumed_ = 0;
  sim::Queue<Time> landed_at_;  // for each valid entry
};

}  // namespace hcasim::mlx4::provider
