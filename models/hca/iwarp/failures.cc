#include "models/hca/iwarp/failures.h"

namespace hcasim::hca::iwarp {
namespace {

using fabric::iwarp::Cause;

constexpr Report fatal(Cause cause, Status status) { return {cause, status, EventType::qp_fatal}; }
constexpr Report access_error(Cause cause, Status status = Status::rem_access_err) {
  return {cause, status, EventType::qp_access_err};
}
constexpr Report unspecified_failure = fatal(Cause::unspecified, Status::general_err);

// DDP answers for a Write's buffer, and RDMAP for all else.
Report report_for_key(KeyRefusal key, bool in_write) {
  const bool peer_invalidates = key.use == KeyUse::remote_invalidate;
  switch (key.fault) {
    case KeyFault::unknown_key:
      return in_write ? access_error(Cause::tagged_invalid_stag, Status::loc_prot_err)
                      : access_error(Cause::invalid_stag);
    case KeyFault::not_valid:
      return key.use == KeyUse::bind_to ? unspecified_failure : access_error(Cause::invalid_stag);
    case KeyFault::stale_tag:
      return peer_invalidates ? access_error(Cause::cannot_invalidate, Status::rem_op_err)
                              : access_error(Cause::bad_stag);
    case KeyFault::wrong_qp: return fatal(Cause::invalid_queue, Status::loc_qp_op_err);
    case KeyFault::wrong_domain:
      if (in_write) return fatal(Cause::tagged_stag_of_another_stream, Status::loc_prot_err);
      return fatal(peer_invalidates ? Cause::may_not_invalidate : Cause::stag_of_another_stream,
                   Status::rem_access_err);
    case KeyFault::out_of_bounds:
      if (key.use == KeyUse::bind_to) return unspecified_failure;
      return key.use == KeyUse::remote_write
                 ? access_error(Cause::tagged_out_of_bounds, Status::loc_prot_err)
                 : access_error(Cause::out_of_bounds);
    case KeyFault::not_permitted:
    case KeyFault::window_as_lkey:
    case KeyFault::no_remote_rights:
    case KeyFault::cannot_be_invalidated:  // under iWARP's rules, only for want of remote rights
    case KeyFault::qp_not_privileged: return access_error(Cause::access_rights);
    default: return unspecified_failure;
  }
}

std::string_view describe_bad_fpdu(Cause cause) {
  switch (cause) {
    case Cause::ird_exceeded: return "the peer had more Reads outstanding than the IRD allows";
    case Cause::msn_out_of_range: return "a message had the wrong sequence number";
    case Cause::invalid_offset: return "a segment had the wrong offset in its message";
    case Cause::unexpected_opcode: return "a message of an unexpected kind arrived";
    default: return "a malformed FPDU arrived";
  }
}

}  // namespace

std::string_view describe(const Failure& failure) {
  using enum Failure::Reason;
  switch (failure.reason) {
    case key_refused: return "an access was refused";
    case offset_wraps: return "an access ran past the end of the address space";
    case no_receive: return "a Send found no receive; iWARP has no RNR";
    case receive_too_short: return "a Send was longer than its receive";
    case bad_fpdu: return describe_bad_fpdu(failure.cause);
    default: return "one of its own work requests or queues failed";
  }
}

Report report_for(const Failure& failure) {
  using enum Failure::Reason;
  switch (failure.reason) {
    case key_refused: return report_for_key(failure.key, failure.in_write);
    case offset_wraps: return access_error(Cause::offset_wraps);
    case no_receive: return fatal(Cause::no_buffer, Status::rem_op_err);
    case receive_too_short: return access_error(Cause::message_too_long, Status::loc_len_err);
    case bad_fpdu: return fatal(failure.cause, Status::general_err);
    default: return unspecified_failure;
  }
}

std::uint32_t event_cause(const Failure& failure) {
  return raw(failure.reason) << 16U | raw(failure.key.use) << 8U | raw(failure.key.fault);
}

Failure failure_in(std::uint32_t event_cause) {
  return {.reason = Failure::Reason{static_cast<std::uint8_t>(event_cause >> 16)},
          .key = {KeyUse{static_cast<std::uint8_t>(event_cause >> 8)},
                  KeyFault{static_cast<std::uint8_t>(event_cause)}}};
}

}  // namespace hcasim::hca::iwarp
