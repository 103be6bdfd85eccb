#include "driver_shim/verbs/work_completion.h"

#include "sim/invariant.h"

namespace hcasim::verbs {

std::uint32_t wc_number(Status status) {
  switch (status) {
    case Status::success: return 0;
    case Status::loc_len_err: return 1;
    case Status::loc_qp_op_err: return 2;
    case Status::loc_prot_err: return 4;
    case Status::wr_flush_err: return 5;
    case Status::mw_bind_err: return 6;
    case Status::bad_resp_err: return 7;
    case Status::loc_access_err: return 8;
    case Status::rem_inv_req_err: return 9;
    case Status::rem_access_err: return 10;
    case Status::rem_op_err: return 11;
    case Status::retry_exc_err: return 12;
    case Status::rnr_retry_exc_err: return 13;
    case Status::rem_abort_err: return 16;
    case Status::general_err: return 21;
  }
  broken_invariant("every status has a number");
}

std::uint32_t wc_number(CompletionOpcode opcode) {
  switch (opcode) {
    case CompletionOpcode::send: return 0;
    case CompletionOpcode::rdma_write: return 1;
    case CompletionOpcode::rdma_read: return 2;
    case CompletionOpcode::compare_swap: return 3;
    case CompletionOpcode::fetch_add: return 4;
    case CompletionOpcode::bind_mw: return 5;
    case CompletionOpcode::local_inv: return 6;
    case CompletionOpcode::fast_reg: return 8;  // only the kernel's verbs have it
    case CompletionOpcode::recv: return 128;
    case CompletionOpcode::recv_rdma_with_imm: return 129;
  }
  broken_invariant("every opcode has a number");
}

WorkCompletion work_completion_of(const Completion& completion) {
  return {.id = completion.id,
          .status = wc_number(completion.status),
          .opcode = wc_number(completion.opcode),
          .vendor_error = completion.vendor_error,
          .length = completion.length,
          .immediate = completion.immediate.value_or(0),
          .invalidated = raw(completion.invalidated.value_or(Key{})),
          .qpn = raw(completion.qpn),
          .source_qpn = raw(completion.source_qpn),
          .flags = (completion.has_grh ? wc_flag::grh : 0) |
                   (completion.immediate ? wc_flag::with_imm : 0) |
                   (completion.invalidated ? wc_flag::with_inv : 0),
          .source_lid = raw(completion.source_lid)};
}

WcFields fields_of(const Completion& completion) {
  using namespace wc_field;
  const WcFields absent =
      wc_field::pkey_index | service_level | path_bits | (completion.timestamp ? source_lid : 0);
  return all & ~absent;
}

}  // namespace hcasim::verbs
