#include "models/mellanox/codes.h"

#include <variant>

#include "models/mellanox/code_table.h"

namespace hcasim::mellanox {

namespace {

using hca::EventType;
using hca::Opcode;
using hca::Status;

constexpr Table<Opcode, WqeOpcode, 12> opcodes{{
    {Opcode::send, WqeOpcode::send},
    {Opcode::rdma_write, WqeOpcode::rdma_write},
    {Opcode::rdma_read, WqeOpcode::rdma_read},
    {Opcode::send_with_inv, WqeOpcode::send_with_inv},
    {Opcode::fast_reg, WqeOpcode::fast_reg},
    {Opcode::local_inv, WqeOpcode::local_inv},
    {Opcode::bind_mw, WqeOpcode::bind_mw},
    {Opcode::send_with_imm, WqeOpcode::send_with_imm},
    {Opcode::rdma_write_with_imm, WqeOpcode::rdma_write_with_imm},
    {Opcode::compare_swap, WqeOpcode::compare_swap},
    {Opcode::fetch_add, WqeOpcode::fetch_add},
    {Opcode::nop, WqeOpcode::nop},
}};

constexpr Table<Status, Syndrome, 14> syndromes{{
    {Status::loc_len_err, Syndrome::local_length},
    {Status::loc_qp_op_err, Syndrome::local_qp_operation},
    {Status::loc_prot_err, Syndrome::local_protection},
    {Status::wr_flush_err, Syndrome::flushed},
    {Status::mw_bind_err, Syndrome::window_bind},
    {Status::bad_resp_err, Syndrome::bad_response},
    {Status::loc_access_err, Syndrome::local_access},
    {Status::rem_inv_req_err, Syndrome::remote_invalid_request},
    {Status::rem_access_err, Syndrome::remote_access},
    {Status::rem_op_err, Syndrome::remote_operation},
    {Status::retry_exc_err, Syndrome::retry_exceeded},
    {Status::rnr_retry_exc_err, Syndrome::rnr_retry_exceeded},
    {Status::rem_abort_err, Syndrome::remote_aborted},
    {Status::general_err, Syndrome::general},
}};

constexpr Table<EventType, EventCode, 12> events{{
    {EventType::cq_err, EventCode::cq_error},
    {EventType::qp_fatal, EventCode::wq_catastrophic},
    {EventType::qp_req_err, EventCode::wq_invalid_request},
    {EventType::qp_access_err, EventCode::wq_access_error},
    {EventType::comm_est, EventCode::communication_established},
    {EventType::sq_drained, EventCode::sq_drained},
    {EventType::qp_last_wqe_reached, EventCode::srq_last_wqe},
    {EventType::srq_err, EventCode::srq_catastrophic},
    {EventType::srq_limit_reached, EventCode::srq_limit},
    {EventType::port_err, EventCode::port_change},
    {EventType::port_active, EventCode::port_change},
    {EventType::device_fatal, EventCode::local_catastrophic},
}};

Eqe entry_for(const hca::CompletionEvent& event) {
  Eqe eqe;
  eqe.set<Eqe::code>(EventCode::completion);
  eqe.set<Eqe::cqn>(event.cqn);
  return eqe;
}

Eqe entry_for(const hca::AsyncEvent& event) {
  Eqe eqe;
  eqe.set<Eqe::code>(code_of(event.type));
  switch (code_of(event.type)) {
    case EventCode::cq_error:
      eqe.set<Eqe::cqn>(hca::Cqn{event.number});
      eqe.set<Eqe::cq_syndrome>(Eqe::cq_overrun);
      break;
    case EventCode::port_change:
      eqe.set<Eqe::port>(static_cast<std::uint8_t>(event.number));
      eqe.set<Eqe::subtype>(event.type == hca::EventType::port_active ? Eqe::port_active
                                                                      : Eqe::port_down);
      break;
    case EventCode::srq_limit:
    case EventCode::srq_catastrophic: eqe.set<Eqe::srqn>(hca::Srqn{event.number}); break;
    default: eqe.set<Eqe::qpn>(hca::Qpn{event.number});
  }
  return eqe;
}

Eqe entry_for(const hca::CommandEvent& event) {
  Eqe eqe;
  eqe.set<Eqe::code>(EventCode::command);
  eqe.set<Eqe::token>(event.token);
  eqe.set<Eqe::command_status>(CommandStatus{event.status});
  eqe.set<Eqe::out_param>(event.output);
  return eqe;
}

}  // namespace

WqeOpcode code_of(Opcode opcode) { return find_code(opcodes, opcode); }
std::optional<Opcode> opcode_of(WqeOpcode code) { return find_name(opcodes, code); }

Syndrome code_of(Status failure) { return find_code(syndromes, failure); }
Status status_of(Syndrome syndrome) {
  return find_name(syndromes, syndrome).value_or(Status::general_err);
}

EventCode code_of(EventType type) { return find_code(events, type); }
std::optional<EventType> event_of(EventCode code) { return find_name(events, code); }
std::optional<EventType> event_of(const Eqe& eqe) {
  const std::optional<EventType> type = event_of(eqe.get<Eqe::code>());
  const bool came_up = type == EventType::port_err && eqe.get<Eqe::subtype>() == Eqe::port_active;
  return came_up ? EventType::port_active : type;
}

Eqe eqe_of(const hca::Event& event) {
  return std::visit([](const auto& details) { return entry_for(details); }, event);
}

}  // namespace hcasim::mellanox
