#include <array>

#include "models/hca/config.h"
#include "models/hca/types.h"

namespace hcasim::hca {

sim::Names<StrongOrdering> names(StrongOrdering /*tag*/) {
  using enum StrongOrdering;
  static constexpr auto table = std::to_array<sim::Name<StrongOrdering>>({
      {acknowledged, "acknowledged"},
      {transmitted, "transmitted"},
  });
  return table;
}

sim::Names<RefusedInvalidate> names(RefusedInvalidate /*tag*/) {
  using enum RefusedInvalidate;
  static constexpr auto table = std::to_array<sim::Name<RefusedInvalidate>>({
      {silence, "silence"},
      {nak, "nak"},
      {ack, "ack"},
  });
  return table;
}

sim::Names<Access> names(Access /*tag*/) {
  using enum Access;
  static constexpr auto table = std::to_array<sim::Name<Access>>({
      {local_write, "local_write"},
      {remote_write, "remote_write"},
      {remote_read, "remote_read"},
      {remote_atomic, "remote_atomic"},
      {mw_bind, "mw_bind"},
  });
  return table;
}

sim::Names<QpState> names(QpState /*tag*/) {
  using enum QpState;
  static constexpr auto table = std::to_array<sim::Name<QpState>>({
      {reset, "RESET"},
      {init, "INIT"},
      {rtr, "RTR"},
      {rts, "RTS"},
      {sqd, "SQD"},
      {sq_error, "SQE"},
      {error, "ERR"},
  });
  return table;
}

sim::Names<Opcode> names(Opcode /*tag*/) {
  using enum Opcode;
  static constexpr auto table = std::to_array<sim::Name<Opcode>>({
      {nop, "nop"},
      {send, "send"},
      {send_with_imm, "send_with_imm"},
      {send_with_inv, "send_with_inv"},
      {rdma_write, "rdma_write"},
      {rdma_write_with_imm, "rdma_write_with_imm"},
      {rdma_read, "rdma_read"},
      {compare_swap, "compare_swap"},
      {fetch_add, "fetch_add"},
      {bind_mw, "bind_mw"},
      {fast_reg, "fast_reg"},
      {local_inv, "local_inv"},
      {rdma_read_with_inv, "rdma_read_with_inv"},
  });
  return table;
}

sim::Names<CompletionOpcode> names(CompletionOpcode /*tag*/) {
  using enum CompletionOpcode;
  static constexpr auto table = std::to_array<sim::Name<CompletionOpcode>>({
      {send, "send"},
      {rdma_write, "rdma_write"},
      {rdma_read, "rdma_read"},
      {compare_swap, "compare_swap"},
      {compare_swap, "comp_swap"},
      {fetch_add, "fetch_add"},
      {bind_mw, "bind_mw"},
      {local_inv, "local_inv"},
      {fast_reg, "fast_reg"},
      {fast_reg, "reg_mr"},
      {recv, "recv"},
      {recv_rdma_with_imm, "recv_rdma_with_imm"},
  });
  return table;
}

sim::Names<Status> names(Status /*tag*/) {
  using enum Status;
  static constexpr auto table = std::to_array<sim::Name<Status>>({
      {success, "success"},
      {loc_len_err, "loc_len_err"},
      {loc_qp_op_err, "loc_qp_op_err"},
      {loc_prot_err, "loc_prot_err"},
      {wr_flush_err, "wr_flush_err"},
      {mw_bind_err, "mw_bind_err"},
      {bad_resp_err, "bad_resp_err"},
      {loc_access_err, "loc_access_err"},
      {rem_inv_req_err, "rem_inv_req_err"},
      {rem_access_err, "rem_access_err"},
      {rem_op_err, "rem_op_err"},
      {retry_exc_err, "retry_exc_err"},
      {rnr_retry_exc_err, "rnr_retry_exc_err"},
      {rem_abort_err, "rem_abort_err"},
      {general_err, "general_err"},
  });
  return table;
}

sim::Names<EventType> names(EventType /*tag*/) {
  using enum EventType;
  static constexpr auto table = std::to_array<sim::Name<EventType>>({
      {cq_err, "cq_err"},
      {qp_fatal, "qp_fatal"},
      {qp_req_err, "qp_req_err"},
      {qp_access_err, "qp_access_err"},
      {comm_est, "comm_est"},
      {sq_drained, "sq_drained"},
      {qp_last_wqe_reached, "qp_last_wqe_reached"},
      {srq_err, "srq_err"},
      {srq_limit_reached, "srq_limit_reached"},
      {port_err, "port_err"},
      {port_active, "port_active"},
      {device_fatal, "device_fatal"},
  });
  return table;
}

}  // namespace hcasim::hca
