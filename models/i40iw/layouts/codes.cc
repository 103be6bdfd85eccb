#include "models/i40iw/layouts/codes.h"

#include <algorithm>
#include <array>

namespace hcasim::i40iw {
namespace {

struct OpcodeRow {
  WqeOpcode code;
  Operation operation;
};

constexpr auto opcode_table = std::to_array<OpcodeRow>({
    {WqeOpcode::send_solicited, {hca::Opcode::send, true}},
    {WqeOpcode::send_solicited_with_inv, {hca::Opcode::send_with_inv, true}},
    {WqeOpcode::send, {hca::Opcode::send}},
    {WqeOpcode::send_with_inv, {hca::Opcode::send_with_inv}},
    {WqeOpcode::rdma_write, {hca::Opcode::rdma_write}},
    {WqeOpcode::rdma_write_solicited, {hca::Opcode::rdma_write}},
    {WqeOpcode::rdma_read, {hca::Opcode::rdma_read}},
    {WqeOpcode::rdma_read_with_inv, {hca::Opcode::rdma_read_with_inv}},
    {WqeOpcode::bind_mw, {hca::Opcode::bind_mw}},
    {WqeOpcode::fast_reg, {hca::Opcode::fast_reg}},
    {WqeOpcode::local_inv, {hca::Opcode::local_inv}},
    {WqeOpcode::nop, {hca::Opcode::nop}},
});

struct FlushRow {
  FlushCode code;
  hca::Status status;
};

constexpr auto flush_table = std::to_array<FlushRow>({
    {FlushCode::flushed, hca::Status::wr_flush_err},
    {FlushCode::local_protection, hca::Status::loc_prot_err},
    {FlushCode::remote_access, hca::Status::rem_access_err},
    {FlushCode::local_qp_operation, hca::Status::loc_qp_op_err},
    {FlushCode::remote_operation, hca::Status::rem_op_err},
    {FlushCode::local_length, hca::Status::loc_len_err},
    {FlushCode::retry_exceeded, hca::Status::retry_exc_err},
    {FlushCode::window_bind, hca::Status::mw_bind_err},
    {FlushCode::remote_invalid_request, hca::Status::rem_inv_req_err},
});

}  // namespace

std::optional<Operation> operation_of(WqeOpcode code) {
  const auto* row = std::ranges::find(opcode_table, code, &OpcodeRow::code);
  if (row == opcode_table.end()) return std::nullopt;
  return row->operation;
}

WqeOpcode wqe_opcode_of(hca::Opcode opcode, bool solicited) {
  const auto* row = std::ranges::find_if(opcode_table, [&](const OpcodeRow& candidate) {
    return candidate.operation.opcode == opcode && (solicited || !candidate.operation.solicited);
  });
  return row == opcode_table.end() ? WqeOpcode::nop : row->code;
}

FlushCode flush_code_of(hca::Status status) {
  const auto* row = std::ranges::find(flush_table, status, &FlushRow::status);
  return row == flush_table.end() ? FlushCode::fatal : row->code;
}

hca::Status status_of(FlushCode code) {
  const auto* row = std::ranges::find(flush_table, code, &FlushRow::code);
  return row == flush_table.end() ? hca::Status::general_err : row->status;
}

std::optional<hca::EventType> event_of(AeCode code) {
  switch (code) {
    using enum AeCode;
    case unallocated_stag:
    case invalid_stag:
    case bad_stag_key:
    case bad_stag_index:
    case bounds_violation:
    case rights_violation:
    case offset_wraps:
    case invalidate_without_remote_rights:
    case privileged_operation:
    case message_too_long: return hca::EventType::qp_access_err;
    case cq_operation_error: return hca::EventType::cq_err;
    case function_catastrophic: return hca::EventType::device_fatal;
    case link_down: return hca::EventType::port_err;
    case link_up: return hca::EventType::port_active;
    case close_complete:
    case connection_reset: return std::nullopt;
    default: return hca::EventType::qp_fatal;
  }
}

}  // namespace hcasim::i40iw
