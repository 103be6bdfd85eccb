#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "driver_shim/mellanox/cq.h"
#include "driver_shim/verbs/driver.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::provider {

class Context;

class Cq final : public mellanox::Cq<Cqe> {
 public:
  // For a CQ that the driver has made from `spec`.
  Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec);

  verbs::Errno move_ring(std::uint32_t capacity) override;
  // Drops the completions of a QP, or of an XRC SRQ, and closes the gaps.
  void purge(hca::Qpn qpn);
  void purge(hca::Srqn srqn);

 private:
  std::optional<verbs::Completion> take_completion() override;
  void request_event(bool solicited_only, std::uint32_t events) override;
  bool is_ready(std::uint32_t counter) const override;
  void put_unread(std::uint32_t counter, Cqe cqe) override;

  bool retire(const Cqe& cqe, verbs::Completion& completion);
  void purge_if(const std::function<bool(const Cqe&)>& drop);
  void consume();
  void publish_index();

  Context& context_;
  host::VirtualAddress record_address_;
  bool timestamps_;
  CqDoorbellRecord record_;
};

}  // namespace hcasim::mlx4::provider
