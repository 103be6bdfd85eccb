#include "models/i40iw/async_events.h"

#include "models/hca/iwarp/failures.h"

namespace hcasim::i40iw {
namespace {

using hca::KeyFault;
using hca::KeyUse;
using hca::iwarp::Failure;

AeCode code_of_bind(KeyFault fault) {
  switch (fault) {
    case KeyFault::wrong_domain: return AeCode::bad_pd;
    case KeyFault::still_valid: return AeCode::bind_valid_stag;
    case KeyFault::not_a_window: return AeCode::bind_of_region;
    case KeyFault::region_zero_based: return AeCode::bind_to_zero_based;
    case KeyFault::not_a_region: return AeCode::bind_to_window;
    case KeyFault::region_not_writable: return AeCode::bind_rights;
    case KeyFault::out_of_bounds:
    case KeyFault::empty_type_2_bind: return AeCode::bind_bounds;
    case KeyFault::binding_not_permitted: return AeCode::bind_disabled;
    case KeyFault::unknown_key: return AeCode::unallocated_stag;
    case KeyFault::stale_tag: return AeCode::bad_stag_key;
    case KeyFault::not_valid: return AeCode::bind_to_invalid_parent;
    default: return AeCode::invalid_wqe_parameter;
  }
}

AeCode code_of(hca::KeyRefusal refusal) {
  if (refusal.use == KeyUse::bind || refusal.use == KeyUse::bind_to)
    return code_of_bind(refusal.fault);
  switch (refusal.fault) {
    case KeyFault::unknown_key: return AeCode::unallocated_stag;
    case KeyFault::stale_tag: return AeCode::bad_stag_key;
    case KeyFault::not_valid: return AeCode::invalid_stag;
    case KeyFault::wrong_domain: return AeCode::bad_pd;
    case KeyFault::wrong_qp: return AeCode::bad_qp;
    case KeyFault::out_of_bounds: return AeCode::bounds_violation;
    case KeyFault::page_not_present: return AeCode::qp_catastrophic;
    case KeyFault::qp_not_privileged: return AeCode::privileged_operation;
    case KeyFault::still_valid: return AeCode::fast_reg_valid_stag;
    case KeyFault::not_a_fast_region: return AeCode::fast_reg_window;
    case KeyFault::bad_page_list: return AeCode::fast_reg_pbl_overflow;
    case KeyFault::remote_write_alone: return AeCode::fast_reg_rights;
    case KeyFault::cannot_be_invalidated:
    case KeyFault::no_remote_rights: return AeCode::invalidate_without_remote_rights;
    case KeyFault::windows_bound: return AeCode::invalidate_with_bound_windows;
    default: return AeCode::rights_violation;
  }
}

AeCode code_of(const Failure& failure) {
  switch (failure.reason) {
    using enum Failure::Reason;
    case key_refused: return code_of(failure.key);
    case offset_wraps: return AeCode::offset_wraps;
    case no_receive: return AeCode::no_buffer;
    case receive_too_short: return AeCode::message_too_long;
    case bad_fpdu: return AeCode::unexpected_rdmap_opcode;
    case bad_wqe: return AeCode::unexpected_wqe_opcode;
    case terminate_received: return AeCode::terminate_received;
    case timed_out: return AeCode::too_many_retries;
    default: return AeCode::qp_catastrophic;
  }
}

AeSource source_of(KeyUse use) {
  switch (use) {
    case KeyUse::local_write:
    case KeyUse::remote_invalidate: return AeSource::receive_queue;
    case KeyUse::remote_write: return AeSource::inbound_write;
    case KeyUse::remote_read: return AeSource::outbound_read_response;
    default: return AeSource::send_queue;
  }
}

AeSource source_of(const Failure& failure) {
  switch (failure.reason) {
    using enum Failure::Reason;
    case key_refused: return source_of(failure.key.use);
    case receive_too_short: return AeSource::receive_queue;
    case bad_wqe: return AeSource::send_queue;
    default: return AeSource::none;
  }
}

Aeqe entry_for(std::uint32_t number, AeCode code, AeSource source = AeSource::none) {
  Aeqe aeqe;
  aeqe.set<Aeqe::number>(number);
  aeqe.set<Aeqe::code>(code);
  aeqe.set<Aeqe::source>(source);
  return aeqe;
}

}  // namespace

Aeqe aeqe_of(const hca::AsyncEvent& event) {
  switch (event.type) {
    using enum hca::EventType;
    case cq_err:
      return entry_for(event.number, AeCode::cq_operation_error, AeSource::completion_queue);
    case device_fatal: return entry_for(0, AeCode::function_catastrophic);
    case port_err: return entry_for(0, AeCode::link_down);
    case port_active: return entry_for(0, AeCode::link_up);
    default: break;
  }
  const Failure failure = hca::iwarp::failure_in(event.cause);
  return entry_for(event.number, code_of(failure), source_of(failure));
}

}  // namespace hcasim::i40iw
