#include "driver_shim/mlx4/provider/qp.h"

#include <algorithm>

#include "driver_shim/mlx4/provider/context.h"
#include "driver_shim/mlx4/provider/cq.h"
#include "driver_shim/mlx4/provider/srq.h"

namespace hcasim::mlx4::provider {
namespace {

using verbs::SendRequest;

constexpr std::uint8_t log_min_send_stride = 6;
constexpr std::uint8_t log_max_send_stride = 10;
constexpr std::uint32_t atomic_header_bytes =
    ControlSegment::size + RemoteAddressSegment::size + AtomicSegment::size;

std::optional<std::uint8_t> log_send_stride(const verbs::QpCapacity& wanted,
                                            const WqeFormat& format) {
  for (std::uint8_t log = log_min_send_stride; log <= log_max_send_stride; ++log) {
    if (format.max_sges(1U << log) >= std::max(wanted.send_sges, 1U) &&
        format.max_inline_bytes(1U << log) >= wanted.inline_bytes) {
      return log;
    }
  }
  return std::nullopt;
}

}  // namespace

verbs::Result<QpGeometry> QpGeometry::of(const verbs::QpCapacity& wanted, const WqeFormat& format,
                                         bool has_receive_queue,
                                         const verbs::DeviceAttributes& card) {
  const std::optional<std::uint8_t> log_stride = log_send_stride(wanted, format);
  if (!log_stride || std::max(wanted.send_requests, wanted.receive_requests) > card.max_qp_wr ||
      std::max(wanted.send_sges, wanted.receive_sges) > card.max_sge) {
    return Errno::einval;
  }
  const std::uint32_t spare = SendRing::spare_slots(*log_stride);
  const verbs::RingShape send{log2_up(std::max(wanted.send_requests, 1U) + spare), *log_stride};
  QpGeometry geometry{send,
                      std::nullopt,
                      {.send_requests = send.entries() - spare,
                       .receive_requests = 0,
                       .send_sges = std::min(format.max_sges(send.stride()), card.max_sge),
                       .receive_sges = 0,
                       .inline_bytes = format.max_inline_bytes(send.stride())}};
  if (!has_receive_queue) return geometry;
  const verbs::RingShape receive{log2_up(wanted.receive_requests),
                                 log2_up(std::max(wanted.receive_sges, 1U) * DataSegment::size)};
  geometry.receive = receive;
  geometry.capacity.receive_requests = receive.entries();
  geometry.capacity.receive_sges = receive.stride() / DataSegment::size;
  return geometry;
}

Qp::Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const QpGeometry& geometry,
       const WqeFormat& format, bool blueflame)
    : verbs::Qp{context.driver(), qpn, spec.service, geometry.capacity},
      context_{context},
      format_{format},
      blueflame_{blueflame},
      send_cq_{spec.send_cq},
      receive_cq_{spec.receive_cq},
      buffer_{spec.buffer},
      buffer_bytes_{geometry.bytes()},
      sends_{context.memory(), spec.buffer + geometry.send_offset(), spec.send},
      srq_{spec.srq ? context.srq(*spec.srq) : nullptr} {
  if (!geometry.receive) return;
  receives_.emplace(context.memory(), spec.buffer + geometry.receive_offset(), *geometry.receive,
                    spec.doorbell_record);
}

Errno Qp::write_sends(std::span<const SendRequest> list) {
  if (list.size() > sends_.room()) return Errno::enomem;
  for (const SendRequest& request : list) {
    if (const Errno fault = check(request); fault != Errno::ok) return fault;
  }
  Doorbells& doorbells = context_.doorbells();
  for (const SendRequest& request : list) {
    const bool is_first = &request == &list.front();
    const bool is_last = &request == &list.back();
    context_.host().spend(
        host::CpuTask::post_send,
        context_.cpu().post_request + (is_first ? context_.cpu().post_call : Time{0}));

    WqeBuilder wqe{format_, request, sends_.head(), context_.memory()};
    const bool pushed = blueflame_ && list.size() == 1 && wqe.suits_blueflame() &&
                        wqe.size() <= doorbells.blueflame_bytes();
    if (pushed) wqe.mark_for_blueflame(number(), sends_.head());
    const ConstBytes chunks = wqe.finish(sends_.next_owner());
    sends_.push(request.id, chunks.first(wqe.size()));

    // The last stamps wait until the card has been told.
    if (pushed) {
      doorbells.push(chunks);
    } else if (is_last) {
      doorbells.ring(number());
    }
    sends_.stamp_ahead();
  }
  if (!list.empty()) context_.host().spend(host::CpuTask::post_send, context_.cpu().post_return);
  return Errno::ok;
}

Errno Qp::check(const SendRequest& request) const {
  if (!format_.supports(request.opcode) || request.invalidate_sink) return Errno::einval;
  if (request.opcode == hca::Opcode::fast_reg && request.fast_reg.zero_based) return Errno::einval;
  if (!verbs::has_data(request.opcode)) return Errno::ok;
  if (raw(request.remote_srq) > ControlSegment::xrc_srqn::max || !mellanox::fields_fit(request)) {
    return Errno::einval;
  }
  const std::size_t sges = request.local.size();
  if (sges > capacity().send_sges) return Errno::enomem;
  if (hca::is_atomic(request.opcode) &&
      atomic_header_bytes + sges * DataSegment::size > sends_.stride()) {
    return Errno::enomem;
  }
  return request.inline_data
             ? verbs::check_inline(request, capacity().inline_bytes, context_.host())
             : Errno::ok;
}

Errno Qp::write_receive(const verbs::ReceiveRequest& request) {
  if (!receives_) return Errno::einval;
  if (receives_->room() == 0 || request.local.size() > capacity().receive_sges)
    return Errno::enomem;
  if (!lengths_fit(request.local)) return Errno::einval;
  context_.host().spend(host::CpuTask::post_receive, context_.cpu().post_receive);
  receives_->push(request);
  return Errno::ok;
}

sim::WorkId Qp::next_work(std::uint32_t later) const {
  return hca::work_id(format_.lid, number(), sends_.head() + later);
}

bool Qp::retire(std::uint16_t wqe_counter, verbs::Completion& completion) {
  if (!completion.is_send) {
    std::optional<std::uint64_t> id;
    if (srq_ != nullptr) id = srq_->retire(wqe_counter);
    if (receives_) id = receives_->retire();
    completion.id = id.value_or(0);
    return id.has_value();
  }
  const std::optional<SendRing::Retired> retired = sends_.retire(wqe_counter);
  if (!retired) return false;
  completion.id = retired->id;
  completion.work = hca::work_id(format_.lid, number(), retired->counter);
  return true;
}

void Qp::reset_queues() {
  context_.cq(send_cq_).purge(number());
  context_.cq(receive_cq_).purge(number());
  sends_.reset();
  if (receives_) receives_->reset();
}

void Qp::release_memory() { context_.memory().release(buffer_, buffer_bytes_); }

}  // namespace hcasim::mlx4::provider
