#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/mthca/provider/receive_queue.h"
#include "driver_shim/mthca/provider/send_queue.h"

namespace hcasim::mthca::provider {

class Qp final : public verbs::Qp {
 public:
  // For a QP that the driver has made from `spec`.
  Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const verbs::QpCapacity& capacity);

  Errno write_sends(std::span<const verbs::SendRequest> list) override;
  // The whole list, or none of it.
  Errno post_receives(Receives list);
  Errno write_receive(const verbs::ReceiveRequest& request) override {
    return write_receives({&request, 1});
  }
  std::uint32_t send_room() const override { return sends_.room(); }
  std::uint32_t receive_room() const override { return receives_ ? receives_->room() : 0; }
  sim::WorkId next_work(std::uint32_t later) const override;

  // Frees the slots that a completion reports on, and fills in its ID and its work. False if no
  // request is posted at that address.
  bool retire(std::uint32_t address, verbs::Completion& completion);
  // Of a WQE in one of its own queues. An SRQ's WQEs form no chain.
  std::optional<NextSegment> link_of(std::uint32_t address, bool is_send) const;
  Srq* srq() const { return srq_; }
  const verbs::QpSpec& spec() const { return spec_; }

 private:
  Errno check(const verbs::SendRequest& request) const;
  std::optional<host::VirtualAddress> send_record() const override {
    return context_.is_tavor() ? std::nullopt : std::optional{sends_.record()};
  }
  void reset_queues() override;
  Errno write_receives(Receives list);
  void release_memory() override;

  Context& context_;
  verbs::QpSpec spec_;
  SendQueue sends_;
  std::optional<ReceiveQueue> receives_;
  Srq* srq_;
};

}  // namespace hcasim::mthca::provider
