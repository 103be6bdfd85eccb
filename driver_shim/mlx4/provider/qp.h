#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/mlx4/provider/rings.h"
#include "driver_shim/mlx4/provider/wqe_builder.h"
#include "driver_shim/verbs/qp.h"

namespace hcasim::mlx4::provider {

class Context;
class Cq;
class Srq;
using verbs::Errno;

// The rings that give a QP the capacity it asks for, by libmlx4's rules.
struct QpGeometry {
  // EINVAL if that is more than the card can do.
  static verbs::Result<QpGeometry> of(const verbs::QpCapacity& wanted, const WqeFormat& format,
                                      bool has_receive_queue, const verbs::DeviceAttributes& card);

  std::uint64_t bytes() const { return send.bytes() + (receive ? receive->bytes() : 0); }
  // The ring with the larger stride comes first.
  std::uint64_t send_offset() const { return receive_is_first() ? receive->bytes() : 0; }
  std::uint64_t receive_offset() const { return receive_is_first() ? 0 : send.bytes(); }
  bool receive_is_first() const { return receive && receive->log_stride > send.log_stride; }

  verbs::RingShape send;
  std::optional<verbs::RingShape> receive;
  verbs::QpCapacity capacity;
};

class Qp final : public verbs::Qp {
 public:
  // For a QP that the driver has made from `spec`.
  Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const QpGeometry& geometry,
     const WqeFormat& format, bool blueflame);

  Errno write_sends(std::span<const verbs::SendRequest> list) override;
  Errno write_receive(const verbs::ReceiveRequest& request) override;
  std::uint32_t send_room() const override { return sends_.room(); }
  std::uint32_t receive_room() const override { return receives_ ? receives_->room() : 0; }
  sim::WorkId next_work(std::uint32_t later) const override;

  // Frees the slots that a completion reports on, and fills in its ID and its work.
  // False if there are none.
  bool retire(std::uint16_t wqe_counter, verbs::Completion& completion);
  Srq* srq() const { return srq_; }

 private:
  Errno check(const verbs::SendRequest& request) const;
  void reset_queues() override;
  void release_memory() override;

  Context& context_;
  WqeFormat format_;
  bool blueflame_;
  hca::Cqn send_cq_;
  hca::Cqn receive_cq_;
  host::VirtualAddress buffer_;
  std::uint64_t buffer_bytes_;
  SendRing sends_;
  std::optional<ReceiveRing> receives_;
  Srq* srq_;
};

}  // namespace hcasim::mlx4::provider
