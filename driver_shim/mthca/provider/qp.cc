#include "driver_shim/mthca/provider/qp.h"

#include "driver_shim/mellanox/work_requests.h"
#include "driver_shim/mthca/geometry.h"
#include "driver_shim/mthca/provider/cq.h"
#include "driver_shim/mthca/provider/srq.h"

namespace hcasim::mthca::provider {
namespace {

bool has_operation(hca::Service service, hca::Opcode opcode) {
  switch (opcode) {
    using enum hca::Opcode;
    case send:
    case send_with_imm: return true;
    case nop:
    case rdma_write:
    case rdma_write_with_imm: return service != hca::Service::ud;
    case rdma_read:
    case compare_swap:
    case fetch_add: return service == hca::Service::rc;
    default: return false;
  }
}

}  // namespace

Qp::Qp(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec, const verbs::QpCapacity& capacity)
    : verbs::Qp{context.driver(), qpn, spec.service, capacity},
      context_{context},
      spec_{spec},
      sends_{context, qpn, spec},
      srq_{spec.srq ? context.srq(*spec.srq) : nullptr} {
  if (!spec.srq) receives_.emplace(context, qpn, spec);
}

Errno Qp::write_sends(std::span<const verbs::SendRequest> list) {
  if (list.size() > sends_.room()) return Errno::enomem;
  for (const verbs::SendRequest& request : list) {
    if (const Errno fault = check(request); fault != Errno::ok) return fault;
  }
  sends_.post(list);
  return Errno::ok;
}

Errno Qp::check(const verbs::SendRequest& request) const {
  if (!has_operation(service(), request.opcode) || !mellanox::fields_fit(request) ||
      request.invalidate_sink) {
    return Errno::einval;
  }
  // An atomic's operands take the place of one segment.
  const std::size_t segments = request.local.size() + (hca::is_atomic(request.opcode) ? 1 : 0);
  if (segments > capacity().send_sges) return Errno::enomem;
  if (!request.inline_data) return Errno::ok;
  return verbs::check_inline(request, capacity().inline_bytes, context_.host());
}

Errno Qp::post_receives(Receives list) {
  return verbs::reported_post(context_.observer(),
                              {.queue = verbs::receive_queue(number()), .receives = list},
                              [&] { return write_receives(list); });
}

Errno Qp::write_receives(Receives list) {
  if (!receives_) return Errno::einval;
  const Errno fault = check_receives(list, receives_->room(), capacity().receive_sges);
  if (fault == Errno::ok) receives_->post(list);
  return fault;
}

sim::WorkId Qp::next_work(std::uint32_t later) const {
  return hca::work_id(lid(), number(), sends_.head() + later);
}

bool Qp::retire(std::uint32_t address, verbs::Completion& completion) {
  if (!completion.is_send && srq_ != nullptr) {
    const std::optional<std::uint64_t> id = srq_->retire(address);
    completion.id = id.value_or(0);
    return id.has_value();
  }
  const auto retired = completion.is_send ? sends_.retire(address) : receives_->retire(address);
  if (!retired) return false;
  completion.id = retired->id;
  if (completion.is_send) completion.work = hca::work_id(lid(), number(), retired->counter);
  return true;
}

std::optional<NextSegment> Qp::link_of(std::uint32_t address, bool is_send) const {
  if (is_send) return sends_.slots().link(address);
  return receives_ ? std::optional{receives_->slots().link(address)} : std::nullopt;
}

void Qp::reset_queues() {
  context_.cq(spec_.send_cq).purge(*this);
  context_.cq(spec_.receive_cq).purge(*this);
  sends_.reset();
  if (receives_) receives_->reset();
}

void Qp::release_memory() {
  sends_.release_vectors();
  context_.memory().release(spec_.buffer, buffer_bytes(spec_));
}

}  // namespace hcasim::mthca::provider
