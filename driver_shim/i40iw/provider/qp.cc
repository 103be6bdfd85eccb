#include "driver_shim/i40iw/provider/qp.h"

#include "driver_shim/i40iw/geometry.h"
#include "driver_shim/i40iw/provider/context.h"
#include "driver_shim/i40iw/provider/cq.h"
#include "driver_shim/verbs/inline_data.h"

namespace hcasim::i40iw::provider {
namespace {

bool can_be_encoded(const verbs::FastRegistration& registration) {
  return page_size_of(registration.log_page_size) &&
         registration.length <= FastRegisterWqe::length::max;
}

}  // namespace

using hca::Opcode;
using verbs::Errno;
using verbs::SendRequest;

Qp::Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const verbs::QpCapacity& capacity)
    : verbs::Qp{context.driver(), qpn, spec.service, capacity},
      context_{context},
      spec_{spec},
      sends_{context.memory(), spec.buffer, spec.send},
      receives_{context.memory(), spec.buffer + receive_ring_offset(spec), spec.receive} {}

Errno Qp::write_sends(std::span<const SendRequest> list) {
  if (list.empty()) return Errno::ok;
  if (list.size() > send_room()) return Errno::enomem;
  for (const SendRequest& request : list) {
    if (const Errno fault = check(request); fault != Errno::ok) return fault;
  }
  context_.host().spend(host::CpuTask::post_send, context_.cpu().post_call);
  bool flush = false;
  for (const SendRequest& request : list) {
    context_.host().spend(host::CpuTask::post_send, context_.cpu().post_request);
    const driver::Pbl pages =
        request.opcode == Opcode::fast_reg ? context_.place_pages(request.fast_reg) : driver::Pbl{};
    flush = flush || sends_.needs_another_flush();
    sends_.push(request, build_send(request, pages, context_.memory()));
  }
  SendDoorbell doorbell;
  doorbell.set<SendDoorbell::qpn>(number());
  context_.ring(doorbell);
  return flush ? context_.kernel().flush_again(number(), hca::WorkQueue::send) : Errno::ok;
}

Errno Qp::check(const SendRequest& request) const {
  if (request.invalidate_sink && (request.opcode != Opcode::rdma_read || request.local.empty())) {
    return Errno::einval;
  }
  switch (request.opcode) {
    case Opcode::nop:
    case Opcode::bind_mw:
    case Opcode::local_inv: return Errno::ok;
    case Opcode::fast_reg: return can_be_encoded(request.fast_reg) ? Errno::ok : Errno::einval;
    case Opcode::rdma_read:
      if (request.inline_data) return Errno::einval;
      return request.local.size() > context_.attributes().max_sge_rd ? Errno::enomem : Errno::ok;
    case Opcode::send:
    case Opcode::send_with_inv:
    case Opcode::rdma_write: return check_data(request);
    default: return Errno::einval;
  }
}

Errno Qp::check_data(const SendRequest& request) const {
  if (request.local.size() > capacity().send_sges) return Errno::enomem;
  if (!request.inline_data) return Errno::ok;
  return verbs::check_inline(request, capacity().inline_bytes, context_.host());
}

Errno Qp::write_receive(const verbs::ReceiveRequest& request) {
  if (receive_room() == 0 || request.local.size() > capacity().receive_sges) return Errno::enomem;
  context_.host().spend(host::CpuTask::post_receive, context_.cpu().post_receive);
  const bool flush = receives_.needs_another_flush();
  receives_.push(request);
  return flush ? context_.kernel().flush_again(number(), hca::WorkQueue::receive) : Errno::ok;
}

sim::WorkId Qp::next_work(std::uint32_t later) const {
  return hca::work_id(lid(), number(), sends_.next_counter() + later);
}

WorkRing& Qp::ring_of(const Cqe& cqe) {
  if (cqe.get<Cqe::is_send>()) return sends_;
  return receives_;
}

// The driver no longer knows a QP that is being destroyed.
void Qp::reset_queues() {
  context_.memory().fill(spec_.buffer, buffer_bytes(spec_), 0);
  sends_ = {context_.memory(), spec_.buffer, spec_.send};
  receives_ = {context_.memory(), spec_.buffer + receive_ring_offset(spec_), spec_.receive};
  static_cast<void>(context_.kernel().recycle_qp(number()));
  context_.cq(spec_.send_cq).purge(number());
  context_.cq(spec_.receive_cq).purge(number());
}

void Qp::release_memory() { context_.memory().release(spec_.buffer, buffer_bytes(spec_)); }

}  // namespace hcasim::i40iw::provider
