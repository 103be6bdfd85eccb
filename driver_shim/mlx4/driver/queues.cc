#include <bit>
#include <mutex>

#include "driver_shim/mlx4/driver/driver.h"
#include "driver_shim/verbs/page_layout.h"
#include "models/host/pages.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

using hca::QpState;
using verbs::QpRole;

bool fits(verbs::RingShape ring, std::uint8_t log_max_entries, std::uint32_t min_stride,
          std::uint32_t max_wqe_bytes) {
  return ring.log_entries <= log_max_entries && ring.log_stride < 32 &&
         ring.stride() >= min_stride && ring.stride() <= std::bit_ceil(max_wqe_bytes);
}

}  // namespace

Result<Driver::QueueMemory> Driver::map_queue(ContextId context, host::VirtualAddress buffer,
                                              std::uint64_t bytes, host::VirtualAddress record,
                                              std::uint32_t record_bytes) {
  if (host::offset_in_page(buffer) != 0 || raw(record) % record_bytes != 0) return Errno::einval;
  const auto record_page =
      contexts_.at(context).memory->pin(record, record_bytes, host::Pin::read_only);
  if (!record_page) return Errno::efault;
  const Mapping pinned_record{record, record_bytes};
  const Result<Mapping> mapped_buffer = map(context, buffer, bytes, 0);
  if (!mapped_buffer) {
    unmap(context, pinned_record);
    return mapped_buffer.error();
  }
  return QueueMemory{*mapped_buffer, pinned_record,
                     record_page->front() + host::offset_in_page(record)};
}

void Driver::unmap(ContextId context, const QueueMemory& memory) {
  unmap(context, memory.buffer);
  unmap(context, memory.record);
}

Result<Cqn> Driver::create_cq(const verbs::CqSpec& spec) {
  const std::scoped_lock lock{mutex_};
  if (!contexts_.contains(spec.context) || !std::has_single_bit(spec.entries) || spec.entries < 2 ||
      spec.entries - 1 > attributes_.max_cqe) {
    return Errno::einval;
  }
  const Result<QueueMemory> memory =
      map_queue(spec.context, spec.buffer, std::uint64_t{spec.entries} * core_.cqe_bytes(),
                spec.doorbell_record, CqDoorbellRecord::size);
  if (!memory) return memory.error();
  const Result<std::uint32_t> number = claim(cqns_, core_.profile.cqc);
  const Errno outcome = number ? start_cq(Cqn{*number}, spec, *memory) : number.error();
  if (outcome != Errno::ok) {
    if (number) cqns_.free(*number);
    unmap(spec.context, *memory);
    return outcome;
  }
  cqs_.emplace(Cqn{*number}, CqRecord{spec.context, *memory});
  return Cqn{*number};
}

// The firmware sets the entries' owner bits.
Errno Driver::start_cq(Cqn cqn, const verbs::CqSpec& spec, const QueueMemory& memory) {
  CqContext context;
  context.set<CqContext::log_entries>(static_cast<std::uint8_t>(std::countr_zero(spec.entries)));
  context.set<CqContext::uar>(contexts_.at(spec.context).uar);
  context.set<CqContext::eqn>(core_.eqn());
  context.set<CqContext::log_page_size>(memory.buffer.log_page_size - verbs::log_host_page_size);
  context.set<CqContext::mtt_offset>(memory.buffer.mtts.value().offset());
  context.set<CqContext::doorbell_record>(raw(memory.record_address));
  return core_.commands.run(
      {.opcode = CommandOpcode::sw2hw_cq, .in_modifier = raw(cqn), .input = context.bytes});
}

Errno Driver::destroy_cq(Cqn cqn) {
  const std::scoped_lock lock{mutex_};
  const auto found = cqs_.find(cqn);
  if (found == cqs_.end()) return Errno::einval;
  if (found->second.users != 0) return Errno::ebusy;
  const Errno outcome = core_.commands.run({.opcode = CommandOpcode::hw2sw_cq,
                                            .in_modifier = raw(cqn),
                                            .opcode_modifier = hw2sw_without_mailbox});
  if (outcome != Errno::ok) return outcome;
  unmap(found->second.context, found->second.memory);
  cqs_.erase(found);
  cqns_.free(raw(cqn));
  return Errno::ok;
}

bool Driver::is_valid(const verbs::QpSpec& spec) const {
  const auto domain = domains_.find(spec.pd);
  if (domain == domains_.end()) return false;
  const auto is_own = [&](Cqn cqn) {
    const auto cq = cqs_.find(cqn);
    return cq != cqs_.end() && cq->second.context == domain->second.context;
  };
  const QueryDevCap& can = core_.capabilities;
  const std::uint8_t log_max_wqes = can.get<QueryDevCap::log_max_qp_wqes>();
  return is_own(spec.send_cq) && is_own(spec.receive_cq) &&
         (spec.role != QpRole::general_services || spec.service == hca::Service::ud) &&
         fits(spec.send, log_max_wqes, wqe_chunk_bytes,
              can.get<QueryDevCap::max_send_wqe_bytes>()) &&
         fits(spec.receive, log_max_wqes, wqe_unit_bytes,
              can.get<QueryDevCap::max_receive_wqe_bytes>());
}

Result<Qpn> Driver::claim_qpn(QpRole role) {
  if (role != QpRole::general_services) {
    const Result<std::uint32_t> number = claim(qpns_, core_.profile.qpc);
    if (!number) return number.error();
    return Qpn{*number};
  }
  const Qpn qpn = core_.general_services_qpn();
  const Errno outcome =
      qps_.contains(qpn) ? Errno::ebusy : core_.icm.map(core_.profile.qpc, raw(qpn));
  if (outcome != Errno::ok) return outcome;
  return qpn;
}

// The card hears of a QP only when it leaves RESET.
Result<Qpn> Driver::create_qp(const verbs::QpSpec& spec) {
  const std::scoped_lock lock{mutex_};
  if (!is_valid(spec)) return Errno::einval;
  Domain& domain = domains_.at(spec.pd);
  const Result<QueueMemory> memory =
      map_queue(domain.context, spec.buffer, spec.send.bytes() + spec.receive.bytes(),
                spec.doorbell_record, ReceiveDoorbellRecord::size);
  if (!memory) return memory.error();
  Result<Qpn> qpn = claim_qpn(spec.role);
  if (!qpn) {
    unmap(domain.context, *memory);
    return qpn;
  }
  const QpFacts facts{
      .qpn = *qpn,
      .spec = spec,
      .uar = contexts_.at(domain.context).uar,
      .mtt_offset = memory->buffer.mtts.value().offset(),
      .log_page_size = memory->buffer.log_page_size,
      .doorbell_record = memory->record_address,
      .log_max_message_bytes = core_.capabilities.get<QueryDevCap::log_max_message_bytes>()};
  qps_.emplace(*qpn, QpRecord{domain.context, *memory, facts});
  ++domain.users;
  ++cqs_.at(spec.send_cq).users;
  ++cqs_.at(spec.receive_cq).users;
  return qpn;
}

Errno Driver::modify_qp(Qpn qpn, const verbs::QpAttributes& change) {
  const std::scoped_lock lock{mutex_};
  const auto found = qps_.find(qpn);
  if (found == qps_.end()) return Errno::einval;
  QpFacts& qp = found->second.facts;
  if (!verbs::is_valid_change(qp.spec.service, qp.state, change) ||
      change.path_mtu.value_or(0) > attributes_.max_mtu ||
      change.max_rd_atomic.value_or(0) > attributes_.max_qp_init_rd_atom ||
      change.max_dest_rd_atomic.value_or(0) > attributes_.max_qp_rd_atom) {
    return Errno::einval;
  }
  return move(qp, change);
}

Errno Driver::move(QpFacts& qp, const verbs::QpAttributes& change) {
  const QpState to = change.state.value_or(qp.state);
  if (qp.state == QpState::reset && to == QpState::reset) return Errno::ok;
  const std::optional<CommandOpcode> opcode = transition_command(qp.state, to);
  if (!opcode) return Errno::einval;

  const QpMailbox mailbox = transition_mailbox(qp, change);
  Command command{.opcode = *opcode, .in_modifier = raw(qp.qpn)};
  if (to == QpState::reset) {
    command.opcode_modifier = reset_without_mailbox;
  } else {
    command.input = mailbox.bytes;
  }
  const Errno outcome = core_.commands.run(command);
  if (outcome != Errno::ok) return outcome;
  qp.state = to;
  qp.access = change.access.value_or(qp.access);
  qp.max_dest_rd_atomic = change.max_dest_rd_atomic.value_or(qp.max_dest_rd_atomic);
  return Errno::ok;
}

// This is also how the driver learns that the card has moved a QP to an error state.
Result<verbs::QpAttributes> Driver::query_qp(Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  const auto found = qps_.find(qpn);
  if (found == qps_.end()) return Errno::einval;
  QpFacts& qp = found->second.facts;
  if (qp.state == QpState::reset) return verbs::QpAttributes{.state = QpState::reset};
  QpMailbox mailbox;
  const Errno outcome = core_.commands.run(
      {.opcode = CommandOpcode::query_qp, .in_modifier = raw(qpn), .output = mailbox.bytes});
  if (outcome != Errno::ok) return outcome;
  const verbs::QpAttributes found_attributes = attributes_of(mailbox.context());
  qp.state = found_attributes.state.value_or(qp.state);
  return found_attributes;
}

Errno Driver::destroy_qp(Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  const auto found = qps_.find(qpn);
  if (found == qps_.end()) return Errno::einval;
  QpRecord& record = found->second;
  const Errno outcome = move(record.facts, {.state = QpState::reset});
  if (outcome != Errno::ok) return outcome;

  const verbs::QpSpec& spec = record.facts.spec;
  unmap(record.context, record.memory);
  --domains_.at(spec.pd).users;
  --cqs_.at(spec.send_cq).users;
  --cqs_.at(spec.receive_cq).users;
  if (spec.role != QpRole::general_services) qpns_.free(raw(qpn));
  qps_.erase(found);
  return Errno::ok;
}

}  // namespace hcasim::mlx4::driver
