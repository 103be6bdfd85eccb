#include "driver_shim/mthca/provider/cq.h"

#include <fmt/format.h>

#include <bit>

#include "driver_shim/mellanox/work_requests.h"
#include "driver_shim/mthca/provider/qp.h"
#include "driver_shim/mthca/provider/srq.h"
#include "models/mellanox/codes.h"

namespace hcasim::mthca::provider {
namespace {

using hca::CompletionOpcode;
using verbs::Completion;

void parse_send(const Cqe& cqe, Completion& completion) {
  completion.opcode = mellanox::completed_as(cqe.get<Cqe::send_opcode>());
  const std::optional<hca::Opcode> opcode = mellanox::opcode_of(cqe.get<Cqe::send_opcode>());
  if (opcode && hca::is_read_or_atomic(*opcode)) completion.length = cqe.get<Cqe::byte_count>();
}

void parse_receive(const Cqe& cqe, Completion& completion) {
  using enum ReceiveOpcode;
  const ReceiveOpcode opcode = cqe.get<Cqe::receive_opcode>();
  const bool is_write = opcode == write_last_with_imm || opcode == write_only_with_imm;
  completion.opcode = is_write ? CompletionOpcode::recv_rdma_with_imm : CompletionOpcode::recv;
  completion.length = cqe.get<Cqe::byte_count>();
  completion.source_lid = cqe.get<Cqe::source_lid>();
  completion.source_qpn = cqe.get<Cqe::source_qpn>();
  completion.has_grh = cqe.get<Cqe::grh>();
  if (is_write || opcode == send_last_with_imm || opcode == send_only_with_imm) {
    completion.immediate = cqe.get<Cqe::immediate>();
  }
}

Completion parse(const Cqe& cqe) {
  Completion completion{.qpn = cqe.get<Cqe::qpn>(), .is_send = cqe.is_send()};
  if (cqe.is_error()) {
    completion.status = mellanox::status_of(cqe.get<Cqe::syndrome>());
    completion.vendor_error = cqe.get<Cqe::vendor_syndrome>();
  } else if (completion.is_send) {
    parse_send(cqe, completion);
  } else {
    parse_receive(cqe, completion);
  }
  return completion;
}

}  // namespace

// Simulated memory stores a buffer of one repeated byte in no space.
host::VirtualAddress Cq::allocate_ring(host::SimulatedAddressSpace& memory, std::uint32_t entries) {
  return memory.allocate(ring_bytes(entries), 0x80);
}

Cq::Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec)
    : mellanox::Cq<Cqe>{context, context.watcher(), cqn, {spec.buffer, spec.entries, Cqe::size}},
      context_{context},
      consumer_record_{spec.doorbell_record},
      arm_record_{context.allocate_record()} {
  context_.write_record(consumer_record_, RecordType::cq_consumer, raw(cqn), 0);
  context_.write_record(arm_record_, RecordType::cq_arm, raw(cqn), 0);
}

std::optional<host::VirtualAddress> Cq::arm_record() const {
  return context_.is_tavor() ? std::nullopt : std::optional{arm_record_};
}

bool Cq::is_ready(std::uint32_t counter) const { return !read(counter).get<Cqe::hardware_owns>(); }

std::optional<Completion> Cq::take_completion() {
  if (!has_completion()) return std::nullopt;
  const Cqe cqe = read(consumed());
  Completion completion = parse(cqe);
  completion.visible_at = oldest_landed_at();
  Qp* const qp = context_.qp(completion.qpn);
  if (qp == nullptr || !qp->retire(cqe.wqe_address(), completion)) {
    consume(1);
    throw verbs::Error{Errno::eio,
                       fmt::format("match a CQE for the WQE at {:#x} with a posted work request",
                                   cqe.wqe_address())};
  }
  if (!expand_flush(cqe, *qp)) consume(1);
  return completion;
}

// Tavor writes one error CQE for a whole chain. While the chain goes on, the CQE stays where it is,
// and becomes the flush of the next WQE.
bool Cq::expand_flush(Cqe cqe, const Qp& qp) {
  if (!cqe.is_error() || !context_.is_tavor()) return false;
  const std::optional<NextSegment> link = qp.link_of(cqe.wqe_address(), cqe.is_send());
  if (!link || link->get<NextSegment::next_units>() == 0) return false;
  if (link->get<NextSegment::next_has_doorbell>()) {
    const std::uint16_t doorbells = cqe.get<Cqe::doorbell_count>();
    if (doorbells == 0) return false;
    cqe.set<Cqe::doorbell_count>(static_cast<std::uint16_t>(doorbells - 1));
  }
  cqe.set<Cqe::wqe>(link->next_address() | link->get<NextSegment::next_units>());
  cqe.set<Cqe::syndrome>(mellanox::Syndrome::flushed);
  write(consumed(), cqe);
  return true;
}

void Cq::consume(std::uint32_t count) {
  if (count == 0) return;
  for (std::uint32_t freed = 0; freed < count; ++freed) {
    Cqe cqe = read(consumed());
    cqe.set<Cqe::hardware_owns>(true);
    write(consumed(), cqe);
    advance();
  }
  context_.write_record(consumer_record_, RecordType::cq_consumer, raw(number()), consumed());
  if (!context_.is_tavor()) return;
  CqDoorbell doorbell;
  doorbell.set<CqDoorbell::tavor_command>(TavorCqCommand::advance);
  doorbell.set<CqDoorbell::cqn>(number());
  doorbell.set<CqDoorbell::parameter>(count - 1);
  context_.ring(doorbell);
}

Errno Cq::move_ring(std::uint32_t capacity) {
  if (capacity == 0 || capacity > context_.attributes().max_cqe) return Errno::einval;
  const std::uint32_t entries = std::bit_ceil(capacity + 1);
  if (entries == ring().entries) return Errno::ok;
  const host::VirtualAddress buffer = allocate_ring(context_.memory(), entries);
  const Errno outcome = context_.resize_cq(number(), entries, buffer);
  if (outcome != Errno::ok) {
    context_.memory().release(buffer, ring_bytes(entries));
    return outcome;
  }
  // Tavor knows its producer index only modulo the old size.
  const std::uint32_t first =
      context_.is_tavor() ? (consumed() + unread()) % ring().entries - unread() : consumed();
  move_to({buffer, entries, Cqe::size}, first);
  return Errno::ok;
}

// A dropped receive gives its slot back to the SRQ that it came from.
void Cq::purge(const Qp& qp) {
  const std::uint32_t dropped = close_up([&qp](const Cqe& cqe) {
    if (cqe.get<Cqe::qpn>() != qp.number()) return false;
    if (qp.srq() != nullptr && !cqe.is_send()) qp.srq()->retire(cqe.wqe_address());
    return true;
  });
  consume(dropped);
}

void Cq::request_event(bool solicited_only, std::uint32_t events) {
  CqDoorbell doorbell;
  doorbell.set<CqDoorbell::cqn>(number());
  if (context_.is_tavor()) {
    doorbell.set<CqDoorbell::tavor_command>(solicited_only ? TavorCqCommand::arm_solicited
                                                           : TavorCqCommand::arm);
    doorbell.set<CqDoorbell::parameter>(CqDoorbell::tavor_arm_parameter);
    return context_.ring(doorbell);
  }
  const auto sequence = static_cast<std::uint8_t>((events + 1) & CqDoorbell::arbel_sequence::max);
  const auto command = solicited_only ? ArbelCqCommand::arm_solicited : ArbelCqCommand::arm;
  DoorbellRecord record;
  record.set<DoorbellRecord::arm_sequence>(sequence);
  record.set<DoorbellRecord::arm_command>(command);
  context_.write_record(arm_record_, RecordType::cq_arm, raw(number()), consumed(), record);

  doorbell.set<CqDoorbell::arbel_sequence>(sequence);
  doorbell.set<CqDoorbell::arbel_command>(command);
  doorbell.set<CqDoorbell::parameter>(consumed());
  context_.ring(doorbell);
}

}  // namespace hcasim::mthca::provider
