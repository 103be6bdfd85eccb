#include "driver_shim/hosting/tap/context.h"

#include "models/host/pages.h"

namespace hcasim::hosting::tap {
namespace {

using protocol::ProviderCall;
using protocol::ProviderVerb;
using protocol::QueueMemory;

// A provider names a record in the first page if the card has none.
protocol::Range record_range(std::optional<host::VirtualAddress> record) {
  if (!record || raw(*record) < host::page_size) return {};
  return {raw(*record), 1};
}

}  // namespace

Context::Context(verbs::Observer& observer, QpOwners& owners, const ObservedMemory& memory,
                 const verbs::ContextInfo& info)
    : observer_{observer}, owners_{owners}, memory_{memory}, info_{info} {
  observer.context_opened(info, memory);
}

template <typename Kind>
Kind* Context::find(std::uint32_t handle) {
  const auto found = queues_.find(handle);
  return found == queues_.end() ? nullptr : std::get_if<Kind>(&found->second);
}

void Context::made(std::uint32_t handle, const Queue& queue, std::uint64_t extent) {
  unreported_.insert_or_assign(handle, std::pair{queue, extent});
}

void Context::resizing(std::uint32_t handle, const verbs::CqSpec& spec) {
  const auto* cq = find<verbs::CqInfo>(handle);
  if (cq == nullptr) return;
  resizes_.insert_or_assign(handle, spec);
  observer_.cq_resizing(cq->cqn, spec.entries, spec.buffer);
}

// A QP stays until the provider has cleaned its CQs.
void Context::removed(std::uint32_t handle) {
  unreported_.erase(handle);
  if (const auto* cq = find<verbs::CqInfo>(handle)) observer_.cq_destroyed(cq->cqn);
  if (const auto* srq = find<verbs::SrqInfo>(handle)) observer_.srq_destroyed(srq->srqn);
  if (find<verbs::QpInfo>(handle) == nullptr) queues_.erase(handle);
}

void Context::close() {
  observer_.context_closed(info_.id);
  std::erase_if(owners_, [this](const auto& entry) { return entry.second == this; });
}

std::optional<verbs::QueueId> Context::posted_queue(const ProviderCall& call) {
  if (const auto* qp = find<verbs::QpInfo>(call.handle)) {
    if (call.verb == ProviderVerb::post_recv) return verbs::receive_queue(qp->qpn);
    if (call.verb == ProviderVerb::post_send || call.verb == ProviderVerb::bind_mw)
      return verbs::send_queue(qp->qpn);
  }
  const auto* srq = find<verbs::SrqInfo>(call.handle);
  if (srq == nullptr || call.verb != ProviderVerb::post_srq_recv) return std::nullopt;
  return verbs::shared_queue(srq->srqn);
}

void Context::began(const ProviderCall& call) {
  if (const auto queue = posted_queue(call)) observer_.post_began(*queue);
}

void Context::doorbell(verbs::DoorbellPage page, std::uint32_t offset, ConstBytes bytes) {
  observer_.doorbell({info_.id, page, offset, bytes});
}

std::optional<QueueMemory> Context::ended(const ProviderCall& call,
                                          std::span<const verbs::Step> steps) {
  const verbs::Trace trace{steps, call.trace.has_barriers, call.trace.has_loads};
  switch (call.verb) {
    using enum ProviderVerb;
    case post_send:
    case post_recv:
    case post_srq_recv:
    case bind_mw: posted(call, trace); break;
    case poll_cq:
    case start_poll:
    case next_poll:
    case end_poll: polled(call, trace); break;
    case req_notify_cq: armed(call, trace); break;
    case create_cq:
    case create_srq:
    case create_qp: return created(call);
    case resize_cq: return resized(call);
    case reset_qp:
    case destroy_qp: reset_or_destroyed(call); break;
    case create_ah: address_handles_[call.subject] = read_path(memory_, call.other); break;
    case destroy_ah: address_handles_.erase(call.subject); break;
    default: break;
  }
  return std::nullopt;
}

std::optional<QueueMemory> Context::created(const ProviderCall& call) {
  const auto made = unreported_.extract(call.handle);
  if (made.empty()) return std::nullopt;
  Queue& queue = queues_.insert_or_assign(call.handle, made.mapped().first).first->second;
  QueueMemory memory = std::visit([&](auto& info) { return announce(info, call); }, queue);
  memory.front().bytes = std::max(memory.front().bytes, made.mapped().second);
  return memory;
}

QueueMemory Context::announce(verbs::CqInfo& cq, const ProviderCall& call) {
  cq.capacity = call.capacity.receives;
  observer_.cq_created(cq);
  return memory_of(cq);
}

QueueMemory Context::memory_of(const verbs::CqInfo& cq) const {
  return {protocol::Range{raw(cq.spec.buffer), std::uint64_t{cq.spec.entries} * info_.cqe_bytes},
          record_range(cq.spec.doorbell_record), record_range(cq.arm_record)};
}

QueueMemory Context::announce(verbs::SrqInfo& srq, const ProviderCall& call) {
  srq.capacity = call.capacity.receives;
  srq.sges = call.capacity.receive_sges;
  observer_.srq_created(srq);
  return {protocol::Range{raw(srq.spec.buffer), srq.spec.ring.bytes()},
          record_range(srq.spec.doorbell_record)};
}

QueueMemory Context::announce(verbs::QpInfo& qp, const ProviderCall& call) {
  const protocol::Capacity& capacity = call.capacity;
  qp.capacity = {capacity.sends, capacity.receives, capacity.send_sges, capacity.receive_sges,
                 capacity.inline_bytes};
  qp.signal_all = call.signal_all;
  if (!owners_.insert_or_assign(qp.qpn, this).second) observer_.qp_destroyed(qp.qpn);
  observer_.qp_created(qp);

  const verbs::QpSpec& spec = qp.spec;
  const std::uint64_t receive_bytes = spec.has_receive_queue() ? spec.receive.bytes() : 0;
  return {protocol::Range{raw(spec.buffer), spec.send.bytes() + receive_bytes},
          record_range(spec.doorbell_record), record_range(qp.send_record)};
}

std::optional<QueueMemory> Context::resized(const ProviderCall& call) {
  auto* cq = find<verbs::CqInfo>(call.handle);
  const auto resize = resizes_.extract(call.handle);
  if (cq == nullptr || resize.empty()) return std::nullopt;
  if (call.result != 0) {
    observer_.cq_resized(cq->cqn, std::nullopt);
    return std::nullopt;
  }
  cq->spec.entries = resize.mapped().entries;
  cq->spec.buffer = resize.mapped().buffer;
  observer_.cq_resized(cq->cqn, call.capacity.receives);
  return memory_of(*cq);
}

void Context::reset_or_destroyed(const ProviderCall& call) {
  const auto* qp = find<verbs::QpInfo>(call.handle);
  if (qp == nullptr || call.result != 0) return;
  const verbs::Qpn qpn = qp->qpn;
  if (call.verb == ProviderVerb::reset_qp) return observer_.qp_reset(qpn);
  queues_.erase(call.handle);
  const auto owner = owners_.find(qpn);
  if (owner == owners_.end() || owner->second != this) return;
  owners_.erase(owner);
  observer_.qp_destroyed(qpn);
}

void Context::posted(const ProviderCall& call, const verbs::Trace& trace) {
  const std::optional<verbs::QueueId> queue = posted_queue(call);
  if (!queue) return;
  verbs::Post post{
      .queue = *queue, .result = call.result, .trace = trace, .caller = call.caller.data()};
  if (queue->kind != verbs::QueueKind::send) {
    const auto list = read_receives(memory_, call.subject, call.other);
    post.receives = list.requests;
    post.bad_request = list.bad_request;
    return observer_.post_ended(post);
  }
  const auto* qp = find<verbs::QpInfo>(call.handle);
  const bool is_ud = qp != nullptr && qp->spec.service == verbs::Service::ud;
  const auto list =
      read_sends(memory_, call.subject, call.other, is_ud ? &address_handles_ : nullptr);
  post.sends = list.requests;
  post.bad_request = list.bad_request;
  post.knows_destinations = list.knows_destinations;
  observer_.post_ended(post);
}

void Context::polled(const ProviderCall& call, const verbs::Trace& trace) {
  const auto* cq = find<verbs::CqInfo>(call.handle);
  if (cq == nullptr) return;
  const std::size_t count = std::min<std::size_t>(std::max(call.result, 0), call.most);
  const auto after = read_completions(memory_, call.subject, count);
  const auto before = read_completions(memory_, call.other, call.other != 0 ? count : 0);
  const bool is_extended = call.verb != ProviderVerb::poll_cq;
  const bool is_open = call.verb == ProviderVerb::next_poll ||
                       (call.verb == ProviderVerb::start_poll && call.result > 0);
  observer_.polled({.cqn = cq->cqn,
                    .most = call.most,
                    .result = call.result,
                    .after = after,
                    .before = before,
                    .fields = is_extended ? readable_fields(call.wc_flags) : verbs::wc_field::all,
                    .cqes_before = call.cqes_before,
                    .index_published = !is_open,
                    .trace = trace,
                    .caller = call.caller.data()});
}

void Context::armed(const ProviderCall& call, const verbs::Trace& trace) {
  const auto* cq = find<verbs::CqInfo>(call.handle);
  if (cq == nullptr || call.result != 0) return;
  observer_.armed({cq->cqn, call.solicited_only, call.events, trace, call.caller.data()});
}

}  // namespace hcasim::hosting::tap
