#include "models/mlx4/firmware/qp_commands.h"

#include "models/mlx4/firmware/qp_context.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4 {
namespace {

using hca::QpState;
using Status = CommandStatus;

hca::Qpn qpn_of(const Command& command) { return hca::Qpn{command.in_modifier & ~report_drained}; }

Status transition_status(hca::CommandStatus status) {
  return status == hca::CommandStatus::bad_state ? Status::bad_qp_state : code_of(status);
}

}  // namespace

Reply QpCommands::modify_qp(const Command& command, QpState to) {
  const hca::Qpn qpn = qpn_of(command);
  Status status = check_qpn(qpn);
  if (status != Status::ok) return {status};
  const QpState from = engine_.query_qp(qpn).state;
  if (transition_command(from, to) != command.opcode) return {Status::bad_qp_state};

  QpContext context = merge(context_of(qpn), command.opcode, QpMailbox::from(command.mailbox));
  context.set<QpContext::local_qpn>(qpn);
  auto qp = decode_qp_context(context);
  if (!qp || (to == QpState::rtr && !is_mtu_code(context.get<QpContext::mtu>()))) {
    return {Status::bad_parameter};
  }
  qp->report_drained = (command.in_modifier & report_drained) != 0;
  if (from == QpState::reset) status = check_queues(*qp);
  if (status == Status::ok) status = transition_status(engine_.modify_qp(qpn, to, *qp));
  if (status == Status::ok) contexts_[slot_of(qpn)] = context;
  return {status};
}

Reply QpCommands::to_err_qp(const Command& command) {
  const hca::Qpn qpn = qpn_of(command);
  if (const Status status = check_qpn(qpn); status != Status::ok) return {status};
  return {transition_status(engine_.modify_qp(qpn, QpState::error, {}))};
}

Reply QpCommands::to_rst_qp(const Command& command) {
  const hca::Qpn qpn = qpn_of(command);
  if (const Status status = check_qpn(qpn); status != Status::ok) return {status};
  contexts_.erase(slot_of(qpn));
  return {transition_status(engine_.modify_qp(qpn, QpState::reset, {}))};
}

Reply QpCommands::query_qp(const Command& command) const {
  const hca::Qpn qpn = qpn_of(command);
  if (const Status status = check_qpn(qpn); status != Status::ok) return {status};
  const hca::QpProgress progress = engine_.query_qp(qpn);
  QpContext context = context_of(qpn);
  context.set<QpContext::state>(progress.draining ? QpStateCode::sq_draining
                                                  : code_of(progress.state));
  context.set<QpContext::local_qpn>(qpn);
  context.set<QpContext::next_send_psn>(progress.next_send_psn);
  context.set<QpContext::next_receive_psn>(progress.next_receive_psn);
  context.set<QpContext::sq_wqe_counter>(static_cast<std::uint16_t>(progress.sends_retired));
  context.set<QpContext::rq_wqe_counter>(static_cast<std::uint16_t>(progress.receives_taken));
  QpMailbox mailbox;
  mailbox.set_context(context);
  return reply_with(command, mailbox);
}

// Base 0 turns them off.
Reply QpCommands::conf_special_qp(const Command& command) {
  const std::uint32_t base = command.in_modifier;
  if (base == 0) {
    engine_.set_subnet_management_qp(std::nullopt);
    engine_.set_general_services_qp(std::nullopt);
    return {};
  }
  const IcmTable& table = icm_.tables().qps;
  if (base % special_qps != 0) return {Status::bad_parameter};
  if (base >= table.entries) return {Status::bad_index};
  if (base < table.reserved()) return {Status::bad_resource};
  engine_.set_subnet_management_qp(special_qpn(hca::Qpn{base}, 0, only_port));
  engine_.set_general_services_qp(special_qpn(hca::Qpn{base}, 1, only_port));
  return {};
}

Status QpCommands::check_qpn(hca::Qpn qpn) const {
  if (raw(qpn) > QpContext::local_qpn::max) return Status::bad_index;
  const auto found = contexts_.find(slot_of(qpn));
  if (found != contexts_.end() && found->second.get<QpContext::local_qpn>() != qpn) {
    return Status::resource_busy;
  }
  return check_entry(icm_, icm_.tables().qps, slot_of(qpn));
}

Status QpCommands::check_queues(const hca::QpContext& qp) const {
  if (!queues_.has_cq(qp.send_cq) || !queues_.has_cq(qp.receive_cq)) return Status::bad_resource;
  if (qp.srq && !srqs_.has_srq(*qp.srq)) return Status::bad_resource;
  const bool mapped =
      has_translations(icm_, qp.send_ring) && has_translations(icm_, qp.receive_queue.ring);
  return mapped ? Status::ok : Status::icm_error;
}

QpContext QpCommands::context_of(hca::Qpn qpn) const {
  const auto found = contexts_.find(slot_of(qpn));
  return found == contexts_.end() ? QpContext{} : found->second;
}

}  // namespace hcasim::mlx4
