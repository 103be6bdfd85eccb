#include "models/hca/qp_rules.h"

#include <bit>

namespace hcasim::hca {
namespace {

bool needs_memory_extensions(const SendWqe& wqe) {
  if (const auto* bind = std::get_if<Bind>(&wqe.details)) return bind->type == WindowType::two;
  return is_key_operation(wqe.opcode) || wqe.opcode == Opcode::send_with_inv ||
         wqe.opcode == Opcode::rdma_read_with_inv;
}

bool has_its_details(Service service, const SendWqe& wqe) {
  if (wqe.opcode == Opcode::nop) return true;
  if (service == Service::ud) return std::holds_alternative<Datagram>(wqe.details);
  if (is_atomic(wqe.opcode)) return std::holds_alternative<AtomicOperands>(wqe.details);
  if (wqe.opcode == Opcode::bind_mw) return std::holds_alternative<Bind>(wqe.details);
  if (wqe.opcode == Opcode::fast_reg) return std::holds_alternative<FastRegister>(wqe.details);
  return true;
}

}  // namespace

bool may_transition(QpState from, QpState to) {
  using enum QpState;
  switch (to) {
    case reset:
    case error: return true;
    case init: return from == reset || from == init;
    case rtr: return from == init;
    case rts: return from == rtr || from == rts || from == sqd || from == sq_error;
    case sqd: return from == rts || from == sqd;
    case sq_error: return false;
  }
  return false;
}

bool is_usable(const Ring& ring, std::uint32_t shortest_stride) {
  return ring.entries != 0 && std::has_single_bit(ring.stride) && ring.stride >= shortest_stride &&
         ring.stride <= 2048;
}

bool has_usable_rings(const QpContext& context) {
  const auto absent_or_usable = [](const Ring& ring) {
    return ring.entries == 0 || is_usable(ring);
  };
  return absent_or_usable(context.send_ring) && absent_or_usable(context.receive_queue.ring);
}

std::uint64_t total_length(const SgeList& sges) {
  std::uint64_t total = 0;
  for (const Sge& sge : sges) total += sge.length;
  return total;
}

std::uint64_t message_length(const SendWqe& wqe) {
  return wqe.inline_length + total_length(wqe.sges);
}

Status check_send(const QpContext& context, const SendWqe& wqe, bool memory_extensions) {
  const std::uint64_t length = message_length(wqe);
  if (context.service == Service::ud && is_key_operation(wqe.opcode)) return Status::loc_qp_op_err;
  if (!has_its_details(context.service, wqe)) return Status::loc_qp_op_err;
  if (needs_memory_extensions(wqe) && !memory_extensions) return Status::loc_qp_op_err;
  if (is_read_or_atomic(wqe.opcode) && wqe.inline_length != 0) return Status::loc_qp_op_err;
  if (is_atomic(wqe.opcode) && length != sizeof(std::uint64_t)) return Status::loc_len_err;
  if (context.service == Service::ud && length > context.mtu) return Status::loc_len_err;
  if (length > context.max_message_bytes) return Status::loc_len_err;
  return Status::success;
}

}  // namespace hcasim::hca
