#include "driver_shim/mlx4/driver/qps.h"

#include <vector>

#include "driver_shim/verbs/limits.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

using hca::QpState;
using verbs::QpRole;

bool is_xrc(const verbs::QpSpec& spec) { return spec.service == hca::Service::xrc; }

QueuePlace place_of(const verbs::QpSpec& spec) {
  if (!spec.has_receive_queue()) return {spec.buffer, spec.send.bytes()};
  return {spec.buffer, spec.send.bytes() + spec.receive.bytes(), host::Pin::read_only,
          spec.doorbell_record, ReceiveDoorbellRecord::size};
}

Command reset_command(Qpn qpn) {
  return {.opcode = CommandOpcode::to_rst_qp,
          .in_modifier = raw(qpn),
          .opcode_modifier = reset_without_mailbox};
}

}  // namespace

// Late packets for a destroyed QP should not find a new one.
Qps::Qps(const Resources& resources)
    : uses_{resources},
      numbers_{resources.core.first_qp(), resources.core.profile.qpc.entries(),
               verbs::NumberAllocator::Reuse::when_all_have_been_used} {}

Result<Qpn> Qps::create(const verbs::QpSpec& spec) {
  if (is_xrc(spec) && !uses_.core.capabilities.get<QueryDevCap::xrc>()) return Errno::eopnotsupp;
  if (!is_valid(spec)) return Errno::einval;
  return make(spec, uses_.owners.owner_of(spec.pd), std::nullopt);
}

bool Qps::is_valid(const verbs::QpSpec& spec) const {
  if (!uses_.owners.has(spec.pd)) return false;
  const ContextId context = uses_.owners.owner_of(spec.pd);
  if (uses_.cqs.owner_of(spec.send_cq) != context) return false;
  if (is_xrc(spec) ? spec.srq.has_value() : uses_.cqs.owner_of(spec.receive_cq) != context) {
    return false;
  }
  if (spec.srq && (uses_.srqs.owner_of(*spec.srq) != context || uses_.srqs.is_xrc(*spec.srq))) {
    return false;
  }
  if (spec.role == QpRole::general_services && spec.service != hca::Service::ud) return false;

  using Cap = QueryDevCap;
  const Cap& can = uses_.core.capabilities;
  const std::uint8_t log_max_wqes = can.get<Cap::log_max_qp_wqes>();
  return spec.send.fits(log_max_wqes, wqe_chunk_bytes, can.get<Cap::max_send_wqe_bytes>()) &&
         (!spec.has_receive_queue() ||
          spec.receive.fits(log_max_wqes, wqe_unit_bytes, can.get<Cap::max_receive_wqe_bytes>()));
}

Result<Qpn> Qps::claim_number(QpRole role) {
  Core& core = uses_.core;
  if (role != QpRole::general_services) {
    const Result<std::uint32_t> number = core.claim(numbers_, core.profile.qpc);
    if (!number) return number.error();
    return Qpn{*number};
  }
  const Qpn qpn = core.general_services_qpn();
  const Errno outcome =
      records_.contains(qpn) ? Errno::ebusy : core.icm.map(core.profile.qpc, raw(qpn));
  if (outcome != Errno::ok) return outcome;
  return qpn;
}

Result<Qpn> Qps::make(verbs::QpSpec spec, ContextId holder, std::optional<Xrcd> domain) {
  if (is_xrc(spec)) spec.receive_cq = spec.send_cq;
  const verbs::Owners::Context& owner = uses_.owners.context(uses_.owners.owner_of(spec.pd));
  const Result<QueueMemory> memory = uses_.core.mapper.map(*owner.memory, place_of(spec));
  if (!memory) return memory.error();
  Result<Qpn> number = claim_number(spec.role);
  if (!number) {
    uses_.core.mapper.unmap(*memory);
    return number;
  }
  const Qpn qpn{raw(*number) | (domain ? xrc_target_bit : 0)};
  const QpFacts facts{
      .qpn = qpn,
      .spec = spec,
      .xrc_domain = domain,
      .uar = owner.doorbell_page,
      .mtt_offset = memory->buffer.mtt_offset(),
      .log_page_size = memory->buffer.log_page_size,
      .doorbell_record = memory->record_address,
      .log_max_message_bytes = uses_.core.capabilities.get<QueryDevCap::log_max_message_bytes>(),
      .static_rates = uses_.core.capabilities.get<QueryDevCap::static_rates>()};
  records_.emplace(qpn, Record{facts, *memory, {{holder, 1}}});
  uses_.owners.hold(spec.pd);
  uses_.cqs.hold(spec.send_cq);
  uses_.cqs.hold(spec.receive_cq);
  if (spec.srq) uses_.srqs.hold(*spec.srq);
  if (domain) uses_.xrc_domains.hold(holder, *domain);
  return qpn;
}

Errno Qps::check(const verbs::Path& path) const {
  if (path.port != verbs::first_port) return Errno::einval;
  if (!path.grh) return Errno::ok;
  const Result<verbs::Gid> source = uses_.port.gid(path.port, path.grh->sgid_index);
  if (!source) return source.error();
  return *source == verbs::Gid{} ? Errno::enodata : Errno::ok;
}

Errno Qps::check(const QpFacts& qp, const verbs::QpAttributes& change) const {
  const auto& alternate = change.alternate_path;
  if (!verbs::is_valid_change(qp.type(), qp.state, change) ||
      !verbs::is_within_limits(change, uses_.core.attributes)) {
    return Errno::einval;
  }
  const Errno primary = change.path ? check(*change.path) : Errno::ok;
  return primary == Errno::ok && alternate ? check(alternate->path) : primary;
}

Errno Qps::modify(Qpn qpn, const verbs::QpAttributes& change) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  QpFacts qp = found->second.facts;
  qp.state = change.current_state.value_or(qp.state);
  if (const Errno fault = check(qp, change); fault != Errno::ok) return fault;

  const QpState to = change.state.value_or(qp.state);
  if (qp.state == QpState::reset && to == QpState::reset) return Errno::ok;
  const QpMailbox mailbox = transition_mailbox(qp, change);
  const Command transition{
      .opcode = transition_command(qp.state, to).value(),
      .in_modifier = raw(qpn) | (change.notify_drained.value_or(false) ? report_drained : 0),
      .input = mailbox.bytes};
  const Errno outcome =
      uses_.core.commands.run(to == QpState::reset ? reset_command(qpn) : transition);
  if (outcome != Errno::ok) return outcome;

  qp.state = to;
  qp.access = change.access.value_or(qp.access);
  qp.max_dest_rd_atomic = change.max_dest_rd_atomic.value_or(qp.max_dest_rd_atomic);
  found->second.facts = qp;
  return Errno::ok;
}

// This is also how the driver learns that the card has moved a QP to an error state.
Result<verbs::QpAttributes> Qps::query(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  QpFacts& qp = found->second.facts;
  if (qp.state == QpState::reset) return verbs::QpAttributes{.state = QpState::reset};
  QpMailbox mailbox;
  const Errno outcome = uses_.core.commands.run(
      {.opcode = CommandOpcode::query_qp, .in_modifier = raw(qpn), .output = mailbox.bytes});
  if (outcome != Errno::ok) return outcome;
  const verbs::QpAttributes attributes = attributes_of(mailbox.context());
  qp.state = attributes.state.value_or(qp.state);
  return attributes;
}

Errno Qps::destroy(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end() || found->second.facts.xrc_domain) return Errno::einval;
  if (uses_.groups.has_member(qpn)) return Errno::ebusy;
  remove(qpn);
  return Errno::ok;
}

void Qps::destroy_all(ContextId context) {
  std::vector<Qpn> held;
  for (const auto& [qpn, record] : records_) {
    if (record.holders.contains(context)) held.push_back(qpn);
  }
  for (const Qpn qpn : held) {
    uses_.groups.detach_from_all(qpn);
    let_go(context, qpn);
  }
}

// Of all the context's references.
void Qps::let_go(ContextId context, Qpn qpn) {
  Record& record = records_.at(qpn);
  const std::optional<Xrcd> domain = record.facts.xrc_domain;
  record.holders.erase(context);
  if (record.holders.empty()) remove(qpn);
  if (domain) uses_.xrc_domains.release(context, *domain);
}

void Qps::remove(Qpn qpn) {
  const Record& record = records_.at(qpn);
  if (record.facts.state != QpState::reset) uses_.core.commands.tear_down(reset_command(qpn));
  const verbs::QpSpec& spec = record.facts.spec;
  uses_.core.mapper.unmap(record.memory);
  uses_.owners.release(spec.pd);
  uses_.cqs.release(spec.send_cq);
  uses_.cqs.release(spec.receive_cq);
  if (spec.srq) uses_.srqs.release(*spec.srq);
  if (spec.role != QpRole::general_services) numbers_.free(raw(qpn) & ~xrc_target_bit);
  records_.erase(qpn);
}

void Qps::tell_holders(const verbs::AsyncEvent& event) const {
  const auto found = records_.find(event.qpn);
  if (found == records_.end()) return;
  for (const auto& holder : found->second.holders) uses_.owners.tell(holder.first, event);
}

}  // namespace hcasim::mlx4::driver
