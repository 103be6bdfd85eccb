#include "driver_shim/i40iw/driver/qps.h"

#include "driver_shim/i40iw/driver/description.h"
#include "driver_shim/i40iw/geometry.h"

namespace hcasim::i40iw::driver {
namespace {

using hca::QpState;

// Linux enables both when it makes a QP, and never takes either away.
constexpr Access qp_rights = Access::remote_read | Access::remote_write;

bool has_usable_rings(const verbs::QpSpec& spec) {
  return spec.send.log_stride == log_quantum_bytes && spec.send.log_entries < 32 &&
         spec.send.entries() >= max_send_quanta && spec.send.entries() <= max_send_ring_quanta &&
         spec.receive.log_stride == log_receive_wqe_bytes && spec.receive.log_entries < 32 &&
         spec.receive.entries() <= max_receive_ring_quanta / receive_quanta;
}

hca::QpContext settings_of(const verbs::QpSpec& spec, const QueueBuffer& buffer) {
  hca::QpContext context;
  context.pd = spec.pd;
  context.send_ring = {buffer.pages, 0, spec.send.entries(), quantum_bytes};
  context.receive_queue.ring = {buffer.pages, receive_ring_offset(spec), spec.receive.entries(),
                                receive_wqe_bytes};
  context.send_cq = spec.send_cq;
  context.receive_cq = spec.receive_cq;
  context.may_fast_register = spec.is_privileged();
  if (spec.is_privileged()) context.reserved_lkey = Key{0};
  context.remote_access = qp_rights;
  context.send_tail_record = buffer.shadow;
  context.user_context = spec.completion_context;
  context.max_message_bytes = max_message_bytes;
  return context;
}

// Linux puts the connection's first message here. Our card sends that by itself.
WqeHeader first_quantum() {
  WqeHeader nop;
  nop.set<WqeHeader::opcode>(WqeOpcode::nop);
  nop.set<WqeHeader::valid>(true);
  return nop;
}

}  // namespace

Qps::Qps(Core& core, Cqs& cqs)
    : core_{core},
      cqs_{cqs},
      numbers_{first_qp, HostTables::qp_entries,
               verbs::NumberAllocator::Reuse::when_all_have_been_used} {}

Errno Qps::check(const verbs::QpSpec& spec) const {
  if (spec.service != hca::Service::rc || spec.role == verbs::QpRole::general_services ||
      spec.srq || spec.block_multicast_loopback) {
    return Errno::eopnotsupp;
  }
  if (!core_.owners.has(spec.pd) || !has_usable_rings(spec)) return Errno::einval;
  const ContextId context = core_.owners.owner_of(spec.pd);
  if (cqs_.owner_of(spec.send_cq) != context || cqs_.owner_of(spec.receive_cq) != context) {
    return Errno::einval;
  }
  return core_.health();
}

Result<Qpn> Qps::create(const verbs::QpSpec& spec) {
  if (const Errno fault = check(spec); fault != Errno::ok) return fault;
  const Result<QueueBuffer> buffer =
      core_.map_queue(core_.owners.memory_of(spec.pd), spec.buffer, buffer_bytes(spec));
  if (!buffer) return buffer.error();
  const std::optional<std::uint32_t> number = numbers_.allocate();
  if (!number) {
    core_.release(buffer->holding);
    return Errno::enomem;
  }

  const Qpn qpn{*number};
  const Record record{core_.owners.owner_of(spec.pd), *buffer, settings_of(spec, *buffer)};
  core_.run([&](hca::Engine& /*engine*/) { return make_idle(qpn, record); });
  records_.emplace(qpn, record);
  core_.owners.hold(spec.pd);
  cqs_.hold(spec.send_cq);
  cqs_.hold(spec.receive_cq);
  return qpn;
}

hca::CommandStatus Qps::make_idle(Qpn qpn, const Record& record) {
  core_.host.memory().write(record.buffer.first_page, first_quantum().bytes);
  // A provider that rings only when the card has caught up must find the tail past that quantum.
  QpShadow shadow;
  shadow.set<QpShadow::send_tail>(1);
  core_.host.memory().write(record.buffer.shadow, shadow.bytes);
  hca::Engine& engine = core_.card.engine();
  engine.modify_qp(qpn, QpState::reset, {});
  return engine.modify_qp(qpn, QpState::init, record.settings);
}

Errno Qps::recycle(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  core_.run([&](hca::Engine& /*engine*/) { return make_idle(qpn, found->second); });
  found->second.asked = QpState::reset;
  found->second.stopped = false;
  return Errno::ok;
}

// Only the state matters: iWARP has no use for the other attributes, and Linux checks none.
Errno Qps::modify(Qpn qpn, const verbs::QpAttributes& change) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  if (core_.health() != Errno::ok || !change.state) return core_.health();
  return core_.command(
      [&](hca::Engine& /*engine*/) { return move(qpn, found->second, *change.state); });
}

Errno Qps::move(Qpn qpn, Record& record, QpState to) {
  hca::Engine& engine = core_.card.engine();
  const QpState from = engine.query_qp(qpn).state;
  switch (to) {
    case QpState::init:
    case QpState::rtr:
      if (from != QpState::init) return Errno::einval;
      record.asked = to;
      return Errno::ok;
    case QpState::rts: return from == QpState::rts ? Errno::ok : Errno::einval;
    case QpState::sqd:
      if (from != QpState::rts) return Errno::ok;
      return errno_of(engine.modify_qp(qpn, to, record.settings));
    case QpState::sq_error:
      if (from == QpState::error) return Errno::einval;
      [[fallthrough]];
    case QpState::reset:
    case QpState::error:
      record.asked = to;
      record.stopped = true;
      return errno_of(engine.modify_qp(qpn, QpState::error, record.settings));
  }
  return Errno::einval;
}

Errno Qps::flush_again(Qpn qpn, hca::WorkQueue queue) {
  if (!records_.contains(qpn)) return Errno::einval;
  return core_.command([&](hca::Engine& engine) {
    engine.flush_again(qpn, queue);
    return Errno::ok;
  });
}

Result<verbs::QpAttributes> Qps::query(Qpn qpn) const {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  if (core_.health() != Errno::ok) return core_.health();
  const Record& record = found->second;
  const QpState on_card = core_.card.engine().query_qp(qpn).state;
  const QpState state = on_card == QpState::init || record.stopped ? record.asked : on_card;
  return verbs::QpAttributes{.state = state,
                             .access = qp_rights | Access::local_write,
                             .port = verbs::first_port,
                             .current_state = state};
}

Errno Qps::destroy(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  core_.run([&](hca::Engine& engine) { return engine.modify_qp(qpn, QpState::reset, {}); });
  const Record& record = found->second;
  core_.release(record.buffer.holding);
  core_.owners.release(record.settings.pd);
  cqs_.release(record.settings.send_cq);
  cqs_.release(record.settings.receive_cq);
  numbers_.free(raw(qpn));
  records_.erase(found);
  return Errno::ok;
}

void Qps::destroy_all(ContextId context) {
  for (const Qpn qpn : verbs::owned_by(context, records_)) {
    invariant(destroy(qpn) == Errno::ok, "a QP can always be destroyed");
  }
}

}  // namespace hcasim::i40iw::driver
