#include "models/mlx4/firmware/srq_commands.h"

#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4 {
namespace {

using Status = CommandStatus;

std::optional<hca::SrqContext> decode_srq_context(const SrqContext& context) {
  const auto pages = pages_of(context);
  if (!pages) return std::nullopt;
  const hca::Ring ring{.pages = *pages,
                       .entries = 1U << context.get<SrqContext::log_entries>(),
                       .stride = wqe_unit_bytes << context.get<SrqContext::log_stride>()};
  if (ring.entries > 1U << log_max_wqes || ring.stride > max_receive_wqe_bytes) return std::nullopt;

  const host::BusAddress record{context.get<SrqContext::doorbell_record>()};
  hca::SrqContext srq{.queue = {.ring = ring, .record = record, .shared = true},
                      .pd = context.get<SrqContext::pd>(),
                      .xrcd = context.get<SrqContext::xrc_domain>()};
  if (const hca::Cqn cqn = context.get<SrqContext::xrc_cqn>(); raw(cqn) != 0) srq.xrc_cq = cqn;
  return srq;
}

}  // namespace

Reply SrqCommands::sw2hw_srq(const Command& command) {
  const hca::Srqn srqn{command.in_modifier};
  Status status = check_entry(icm_, icm_.tables().srqs, raw(srqn));
  if (status != Status::ok) return {status};
  const auto context = SrqContext::from(command.mailbox);
  const auto srq = decode_srq_context(context);
  if (!srq) return {Status::bad_parameter};
  if (srq->xrc_cq && !queues_.has_cq(*srq->xrc_cq)) return {Status::bad_resource};
  if (!has_translations(icm_, srq->queue.ring)) return {Status::icm_error};

  status = code_of(engine_.create_srq(srqn, *srq));
  if (status == Status::ok) contexts_.emplace(srqn, context);
  return {status};
}

Reply SrqCommands::hw2sw_srq(const Command& command) {
  const hca::Srqn srqn{command.in_modifier};
  const Reply reply = query_srq(command);
  if (reply.status != Status::ok) return reply;
  engine_.destroy_srq(srqn);
  contexts_.erase(srqn);
  return command.opcode_modifier == hw2sw_without_mailbox ? Reply{} : reply;
}

Reply SrqCommands::query_srq(const Command& command) const {
  const hca::Srqn srqn{command.in_modifier};
  if (const Status status = check_owned(srqn); status != Status::ok) return {status};
  const hca::SrqProgress progress = engine_.query_srq(srqn);
  SrqContext context = contexts_.at(srqn);
  context.set<SrqContext::state>(progress.broken ? 1 : 0);
  context.set<SrqContext::limit>(static_cast<std::uint16_t>(progress.limit));
  context.set<SrqContext::wqe_counter>(static_cast<std::uint16_t>(progress.receives_taken));
  return reply_with(command, context);
}

Reply SrqCommands::arm_srq(const Command& command) {
  const hca::Srqn srqn{command.in_modifier};
  if (const Status status = check_owned(srqn); status != Status::ok) return {status};
  if (command.in_param > SrqContext::limit::max) return {Status::bad_parameter};
  return {code_of(engine_.arm_srq(srqn, static_cast<std::uint32_t>(command.in_param)))};
}

Status SrqCommands::check_owned(hca::Srqn srqn) const {
  if (raw(srqn) >= icm_.tables().srqs.entries) return Status::bad_index;
  return has_srq(srqn) ? Status::ok : Status::bad_resource_state;
}

}  // namespace hcasim::mlx4
