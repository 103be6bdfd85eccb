#include "models/mlx4/firmware/queue_commands.h"

#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

using Status = CommandStatus;

// The engine sends all of these to one EQ.
constexpr std::uint64_t async_events =
    mask_of(EventCode::communication_established) | mask_of(EventCode::cq_error) |
    mask_of(EventCode::wq_catastrophic) | mask_of(EventCode::wq_invalid_request) |
    mask_of(EventCode::wq_access_error) | mask_of(EventCode::sq_drained) |
    mask_of(EventCode::srq_limit) | mask_of(EventCode::srq_last_wqe) |
    mask_of(EventCode::srq_catastrophic) | mask_of(EventCode::port_change) |
    mask_of(EventCode::local_catastrophic);

template <typename Context>
std::optional<hca::Ring> ring_of(const Context& context, bool large_entries) {
  const auto pages = pages_of(context);
  const std::uint8_t log_entries = context.template get<typename Context::log_entries>();
  if (!pages || log_entries > log_max_cqes) return std::nullopt;
  if (context.template get<typename Context::page_offset>() != 0) return std::nullopt;
  return hca::Ring{.pages = *pages,
                   .entries = 1U << log_entries,
                   .stride = large_entries ? large_entry_bytes : Cqe::size};
}

hca::CqModeration moderation_of(const CqContext& context) {
  return {context.get<CqContext::moderation_count>(),
          std::chrono::microseconds{context.get<CqContext::moderation_period>()}};
}

Reply reply_to(const hca::CqResizeResult& result) {
  return {.status = code_of(result.status),
          .not_before = result.at,
          .again = result.status == hca::CommandStatus::again,
          .first_counter = result.next_counter};
}

// Forgets a context, and hands it back if the command has a mailbox.
template <typename Contexts>
Reply give_back(const Command& command, Contexts& contexts, typename Contexts::key_type number) {
  const auto context = contexts.extract(number).mapped();
  return command.opcode_modifier == hw2sw_without_mailbox ? Reply{} : reply_with(command, context);
}

}  // namespace

void QueueCommands::clear() {
  eqs_.clear();
  cqs_.clear();
  command_eq_.reset();
  async_eq_.reset();
}

Reply QueueCommands::sw2hw_eq(const Command& command) {
  const hca::Eqn eqn{command.in_modifier};
  Status status = check_entry(icm_, icm_.tables().eqs, raw(eqn));
  if (status != Status::ok) return {status};
  if (eqs_.contains(eqn)) return {Status::bad_resource_state};

  const auto context = EqContext::from(command.mailbox);
  const auto ring = ring_of(context, settings_.get<InitHca::large_eqes>());
  const EqState state = context.get<EqContext::state>();
  if (!ring || (state != EqState::armed && state != EqState::fired)) return {Status::bad_parameter};
  if (!has_translations(icm_, *ring)) return {Status::icm_error};

  status = code_of(engine_.create_eq(eqn, {.ring = *ring,
                                           .vector = context.get<EqContext::vector>(),
                                           .armed = state == EqState::armed}));
  if (status != Status::ok) return {status};
  eqs_.emplace(eqn, context);
  return {.new_ring = ring};
}

Reply QueueCommands::hw2sw_eq(const Command& command) {
  const hca::Eqn eqn{command.in_modifier};
  if (raw(eqn) >= icm_.tables().eqs.entries) return {Status::bad_index};
  if (!eqs_.contains(eqn)) return {Status::bad_resource_state};
  if (const Status status = code_of(engine_.destroy_eq(eqn)); status != Status::ok) return {status};
  route(eqn, ~std::uint64_t{0}, false);
  return give_back(command, eqs_, eqn);
}

Reply QueueCommands::map_eq(const Command& command) {
  const hca::Eqn eqn{command.in_modifier & ~unmap_events};
  if (raw(eqn) >= icm_.tables().eqs.entries) return {Status::bad_index};
  if (!eqs_.contains(eqn)) return {Status::bad_resource_state};
  route(eqn, command.in_param, (command.in_modifier & unmap_events) == 0);
  return {};
}

Reply QueueCommands::sw2hw_cq(const Command& command) {
  const hca::Cqn cqn{command.in_modifier};
  Status status = check_entry(icm_, icm_.tables().cqs, raw(cqn));
  if (status != Status::ok) return {status};
  if (has_cq(cqn)) return {Status::bad_resource_state};

  const auto context = CqContext::from(command.mailbox);
  const auto ring = ring_of(context, settings_.get<InitHca::large_cqes>());
  if (!ring || context.get<CqContext::collapsed>() || context.get<CqContext::uar>() >= uar_pages) {
    return {Status::bad_parameter};
  }
  if (!eqs_.contains(context.get<CqContext::eqn>())) return {Status::bad_resource};
  if (!has_translations(icm_, *ring)) return {Status::icm_error};

  status = code_of(
      engine_.create_cq(cqn, {.ring = *ring,
                              .record = host::BusAddress{context.get<CqContext::doorbell_record>()},
                              .doorbell_page = hca::DoorbellPage{context.get<CqContext::uar>()},
                              .eq = context.get<CqContext::eqn>(),
                              .ignore_overrun = context.get<CqContext::ignore_overrun>(),
                              .timestamps = context.get<CqContext::timestamps>(),
                              .moderation = moderation_of(context)}));
  if (status != Status::ok) return {status};
  cqs_.emplace(cqn, context);
  if (command.opcode_modifier == cq_initialised_by_software) return {};
  return {.new_ring = ring};
}

Reply QueueCommands::hw2sw_cq(const Command& command) {
  const hca::Cqn cqn{command.in_modifier};
  if (raw(cqn) >= icm_.tables().cqs.entries) return {Status::bad_index};
  if (!has_cq(cqn)) return {Status::bad_resource_state};
  if (const Status status = code_of(engine_.destroy_cq(cqn)); status != Status::ok) return {status};
  return give_back(command, cqs_, cqn);
}

Reply QueueCommands::modify_cq(const Command& command) {
  const hca::Cqn cqn{command.in_modifier};
  if (raw(cqn) >= icm_.tables().cqs.entries) return {Status::bad_index};
  if (!has_cq(cqn)) return {Status::bad_resource_state};
  const auto given = CqContext::from(command.mailbox);
  if (command.opcode_modifier == cq_resize) return resize_cq(cqn, given);
  copy_fields<CqContext::moderation_count, CqContext::moderation_period>(given, cqs_.at(cqn));
  return {code_of(engine_.moderate_cq(cqn, moderation_of(given)))};
}

Reply QueueCommands::resize_cq(hca::Cqn cqn, const CqContext& given) {
  const auto ring = ring_of(given, settings_.get<InitHca::large_cqes>());
  if (!ring) return {Status::bad_parameter};
  if (!has_translations(icm_, *ring)) return {Status::icm_error};
  resized_ = cqs_.at(cqn);
  copy_fields<CqContext::log_entries, CqContext::log_page_size, CqContext::mtt_offset>(given,
                                                                                       resized_);

  const hca::CqResizeResult result = engine_.begin_cq_resize(cqn, *ring);
  Reply reply = reply_to(result);
  if (result.status == hca::CommandStatus::ok) reply.new_ring = ring;
  return reply;
}

Reply QueueCommands::adopt(const Command& command) {
  if (command.opcode != CommandOpcode::modify_cq) return {};
  const hca::Cqn cqn{command.in_modifier};
  const hca::CqResizeResult result = engine_.commit_cq_resize(cqn);
  if (result.status == hca::CommandStatus::ok) cqs_.at(cqn) = resized_;
  return reply_to(result);
}

void QueueCommands::withdraw(const Command& command) {
  if (command.opcode == CommandOpcode::sw2hw_eq) {
    hw2sw_eq(command);
  } else if (command.opcode == CommandOpcode::modify_cq) {
    engine_.cancel_cq_resize(hca::Cqn{command.in_modifier});
  } else {
    hw2sw_cq(command);
  }
}

void QueueCommands::route(hca::Eqn eqn, std::uint64_t events, bool map) {
  const auto update = [&](std::optional<hca::Eqn>& target, std::uint64_t its_events) {
    if ((events & its_events) == 0) return;
    if (map) {
      target = eqn;
    } else if (target == eqn) {
      target.reset();
    }
  };
  update(command_eq_, mask_of(EventCode::command));
  update(async_eq_, async_events);
  engine_.route_async_events(async_eq_);
}

}  // namespace hcasim::mlx4
