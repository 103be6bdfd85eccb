#include "models/hca/ib/request_headers.h"

#include "models/hca/ib/addressing.h"

namespace hcasim::hca::ib {
namespace {

// A long message asks for an ACK this often, so that its timer sees progress.
constexpr Psn packets_between_acks = 32;

wire::Operation operation_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::rdma_write:
    case Opcode::rdma_write_with_imm: return wire::Operation::write;
    case Opcode::rdma_read: return wire::Operation::read_request;
    case Opcode::compare_swap: return wire::Operation::compare_swap;
    case Opcode::fetch_add: return wire::Operation::fetch_add;
    default: return wire::Operation::send;
  }
}

Qpn number_on_wire(const Core& core, const QueuePair& qp) {
  if (qp.qpn == core.subnet_management_qp) return subnet_management_qpn;
  return qp.qpn == core.general_services_qp ? general_services_qpn : qp.qpn;
}

void apply(const RawHeaders& given, wire::Headers& headers) {
  headers.psn = given.psn;
  headers.pkey = given.pkey;
  headers.virtual_lane = given.virtual_lane;
  if (given.keeps_source) headers.source = given.source;
}

wire::Headers datagram_headers(const Core& core, const QueuePair& qp, const Datagram& datagram) {
  constexpr std::uint32_t use_own_qkey = 1U << 31;
  wire::Headers headers = addressed(core.chip, qp, datagram.path, datagram.qpn);
  headers.qkey = (datagram.qkey & use_own_qkey) != 0 ? qp.context.qkey : datagram.qkey;
  headers.source_qp = raw(number_on_wire(core, qp));
  return headers;
}

void add_ending(wire::Headers& headers, const SendWqe& wqe) {
  if (wqe.opcode == Opcode::send_with_imm || wqe.opcode == Opcode::rdma_write_with_imm) {
    headers.immediate = wqe.immediate;
  }
  if (wqe.opcode == Opcode::send_with_inv) headers.invalidate_key = raw(wqe.invalidate);
  const bool completes_a_receive = headers.operation == wire::Operation::send || headers.immediate;
  headers.solicited = wqe.solicited && completes_a_receive;
}

}  // namespace

wire::Headers request_headers(const Core& core, const QueuePair& qp, const SendRequest& request,
                              Psn psn) {
  const SendWqe& wqe = request.wqe;
  const auto* datagram = std::get_if<Datagram>(&wqe.details);
  wire::Headers headers = datagram != nullptr ? datagram_headers(core, qp, *datagram)
                                              : addressed_to_peer(core.chip, qp);

  const Psn number = psn - request.first_psn;
  const bool is_read = wqe.opcode == Opcode::rdma_read;
  const bool ends = is_read || psn + 1 == request.end_psn;
  headers.operation = operation_of(wqe.opcode);
  headers.position = wire::position_of(is_read || number == 0, ends);
  headers.psn = on_wire(psn);
  headers.ack_request =
      is_reliable(qp.context.service) && (ends || (number + 1) % packets_between_acks == 0);

  const auto offset = static_cast<std::uint32_t>(number) * qp.context.mtu;
  headers.address = wqe.remote_address + offset;
  headers.xrc_srq = raw(wqe.remote_srq);
  headers.rkey = raw(wqe.remote_key);
  headers.dma_length = request.length - offset;
  if (const auto* operands = std::get_if<AtomicOperands>(&wqe.details)) {
    headers.swap_or_add = operands->swap_or_add;
    headers.compare = operands->compare;
  }
  if (ends) add_ending(headers, wqe);
  if (datagram != nullptr && datagram->raw) apply(*datagram->raw, headers);
  return headers;
}

}  // namespace hcasim::hca::ib
