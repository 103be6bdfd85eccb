#include "driver_shim/mlx4/provider/cq.h"

#include <bit>

#include "driver_shim/mlx4/provider/context.h"
#include "driver_shim/mlx4/provider/qp.h"
#include "driver_shim/mlx4/provider/srq.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::provider {
namespace {

using hca::CompletionOpcode;
using verbs::Completion;

constexpr std::uint32_t atomic_bytes = 8;
constexpr std::uint32_t index_mask = CqDoorbell::consumer_index::max;

void parse_send(const Cqe& cqe, Completion& completion) {
  const WqeOpcode opcode = cqe.get<Cqe::send_opcode>();
  completion.opcode = mellanox::completed_as(opcode);
  if (opcode == WqeOpcode::rdma_read) completion.length = cqe.get<Cqe::byte_count>();
  if (opcode == WqeOpcode::compare_swap || opcode == WqeOpcode::fetch_add) {
    completion.length = atomic_bytes;
  }
}

void parse_receive(const Cqe& cqe, Completion& completion) {
  const ReceiveOpcode opcode = cqe.get<Cqe::receive_opcode>();
  const bool is_write = opcode == ReceiveOpcode::rdma_write_with_imm;
  completion.opcode = is_write ? CompletionOpcode::recv_rdma_with_imm : CompletionOpcode::recv;
  completion.length = cqe.get<Cqe::byte_count>();
  completion.source_lid = cqe.get<Cqe::source_lid>();
  completion.source_qpn = cqe.get<Cqe::source_qpn>();
  completion.has_grh = cqe.get<Cqe::grh>();
  if (is_write || opcode == ReceiveOpcode::send_with_imm) {
    completion.immediate = cqe.get<Cqe::immediate>();
  }
  if (opcode == ReceiveOpcode::send_with_inv) {
    completion.invalidated = cqe.get<Cqe::invalidated_key>();
  }
}

Completion parse(const Cqe& cqe) {
  Completion completion{.qpn = cqe.get<Cqe::qpn>(), .is_send = cqe.get<Cqe::is_send>()};
  if (cqe.get<Cqe::opcode>() == Cqe::error_opcode) {
    const auto error = ErrorCqe::from(cqe.bytes);
    completion.status = status_of(error.get<ErrorCqe::syndrome>());
    completion.vendor_error = error.get<ErrorCqe::vendor_syndrome>();
  } else if (completion.is_send) {
    parse_send(cqe, completion);
  } else {
    parse_receive(cqe, completion);
  }
  return completion;
}

bool is_xrc_receive(const Cqe& cqe) {
  return !cqe.get<Cqe::is_send>() && (raw(cqe.get<Cqe::qpn>()) & xrc_target_bit) != 0;
}

}  // namespace

Cq::Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec)
    : mellanox::Cq<Cqe>{context,
                        context.watcher(),
                        cqn,
                        {spec.buffer, spec.entries, context.info().cqe_bytes}},
      context_{context},
      record_address_{spec.doorbell_record},
      timestamps_{spec.timestamps} {}

bool Cq::is_ready(std::uint32_t counter) const {
  const Cqe cqe = read(counter);
  return cqe.get<Cqe::owner>() == owner_bit(counter, ring().entries) &&
         cqe.get<Cqe::opcode>() != Cqe::resize_opcode;
}

void Cq::put_unread(std::uint32_t counter, Cqe cqe) {
  cqe.set<Cqe::owner>(owner_bit(counter, ring().entries));
  write(counter, cqe);
}

std::optional<Completion> Cq::take_completion() {
  if (!has_completion()) return std::nullopt;
  const Cqe cqe = read(consumed());
  Completion completion = parse(cqe);
  completion.visible_at = oldest_landed_at();
  if (timestamps_ && completion.status == hca::Status::success) {
    completion.source_lid = {};
    completion.timestamp =
        std::uint64_t{cqe.get<Cqe::timestamp_high>()} << 16 | cqe.get<Cqe::timestamp_low>();
  }
  consume();
  if (!retire(cqe, completion)) {
    throw verbs::Error{Errno::eio, "match a CQE with a posted work request"};
  }
  return completion;
}

bool Cq::retire(const Cqe& cqe, Completion& completion) {
  const std::uint16_t counter = cqe.get<Cqe::wqe_counter>();
  if (!is_xrc_receive(cqe)) {
    Qp* const qp = context_.qp(completion.qpn);
    return qp != nullptr && qp->retire(counter, completion);
  }
  Srq* const srq = context_.srq(cqe.get<Cqe::xrc_srqn>());
  const std::optional<std::uint64_t> id = srq == nullptr ? std::nullopt : srq->retire(counter);
  completion.id = id.value_or(0);
  return id.has_value();
}

// The card's mark takes a place in the count, so what came before it moves up by one.
verbs::Errno Cq::move_ring(std::uint32_t capacity) {
  if (capacity == 0 || capacity > context_.attributes().max_cqe) return Errno::einval;
  const std::uint32_t entries = std::bit_ceil(capacity + 1);
  if (entries == ring().entries) return Errno::ok;
  if (entries <= unread()) return Errno::einval;
  mellanox::CqRing resized{.entries = entries, .slot_bytes = ring().slot_bytes};
  resized.buffer = context_.memory().allocate(resized.bytes());
  const Errno outcome = context_.resize_cq(number(), entries, resized.buffer);
  if (outcome != Errno::ok) {
    context_.memory().release(resized.buffer, resized.bytes());
    return outcome;
  }
  move_to(resized, consumed() + 1);
  publish_index();
  return Errno::ok;
}

// A dropped receive gives its slot back to the SRQ that it came from.
void Cq::purge(hca::Qpn qpn) {
  const Qp* const qp = context_.qp(qpn);
  Srq* const srq = qp == nullptr ? nullptr : qp->srq();
  purge_if([&](const Cqe& cqe) {
    if (cqe.get<Cqe::qpn>() != qpn) return false;
    if (srq != nullptr && !cqe.get<Cqe::is_send>()) srq->retire(cqe.get<Cqe::wqe_counter>());
    return true;
  });
}

void Cq::purge(hca::Srqn srqn) {
  purge_if([&](const Cqe& cqe) { return is_xrc_receive(cqe) && cqe.get<Cqe::xrc_srqn>() == srqn; });
}

void Cq::purge_if(const std::function<bool(const Cqe&)>& drop) {
  for (std::uint32_t dropped = close_up(drop); dropped != 0; --dropped) consume();
}

void Cq::request_event(bool solicited_only, std::uint32_t events) {
  const auto sequence = static_cast<std::uint8_t>((events + 1) & CqDoorbell::sequence::max);
  const ArmCommand command = solicited_only ? ArmCommand::solicited : ArmCommand::any;
  record_.set<CqDoorbellRecord::arm_sequence>(sequence);
  record_.set<CqDoorbellRecord::arm_command>(command);
  record_.set<CqDoorbellRecord::arm_index>(consumed() & index_mask);
  context_.memory().write(record_address_, record_.bytes);

  CqDoorbell doorbell;
  doorbell.set<CqDoorbell::sequence>(sequence);
  doorbell.set<CqDoorbell::command>(command);
  doorbell.set<CqDoorbell::cqn>(number());
  doorbell.set<CqDoorbell::consumer_index>(consumed() & index_mask);
  context_.doorbells().arm(doorbell);
}

void Cq::consume() {
  advance();
  publish_index();
}

void Cq::publish_index() {
  record_.set<CqDoorbellRecord::consumer_index>(consumed() & index_mask);
  context_.memory().write(record_address_, record_.bytes);
}

}  // namespace hcasim::mlx4::provider
