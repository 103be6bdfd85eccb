#pragma once

#include "driver_shim/i40iw/provider/rings.h"
#include "driver_shim/verbs/qp.h"
#include "models/i40iw/layouts/cqe.h"

namespace hcasim::i40iw::provider {

class Context;

class Qp final : public verbs::Qp {
 public:
  Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const verbs::QpCapacity& capacity);

  verbs::Errno write_sends(std::span<const verbs::SendRequest> list) override;
  verbs::Errno write_receive(const verbs::ReceiveRequest& request) override;

  std::uint32_t send_room() const override {
    return capacity().send_requests - sends_.outstanding();
  }
  std::uint32_t receive_room() const override {
    return capacity().receive_requests - receives_.outstanding();
  }
  sim::WorkId next_work(std::uint32_t later) const override;

  // The queue that a CQE is about.
  WorkRing& ring_of(const Cqe& cqe);
  // The memory that the card reads and writes.
  const verbs::QpSpec& spec() const { return spec_; }

 private:
  void reset_queues() override;
  void release_memory() override;

  verbs::Errno check(const verbs::SendRequest& request) const;
  verbs::Errno check_data(const verbs::SendRequest& request) const;

  Context& context_;
  verbs::QpSpec spec_;
  SendRing sends_;
  ReceiveRing receives_;
};

}  // namespace hcasim::i40iw::provider
