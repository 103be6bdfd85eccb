#include "driver_shim/mlx4/provider/cq.h"

#include <bit>
#include <vector>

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
    : verbs::Cq{context, cqn},
      context_{context},
      buffer_{spec.buffer},
      record_address_{spec.doorbell_record},
      entries_{spec.entries},
      entry_bytes_{context.info().cqe_bytes},
      timestamps_{spec.timestamps} {
  watch();
}

void Cq::watch() {
  context_.watcher().watch(buffer_, buffer_bytes(), [this](Time now) { on_written(now); });
}

void Cq::release_memory() {
  context_.watcher().unwatch(buffer_, buffer_bytes());
  context_.memory().release(buffer_, buffer_bytes());
}

// This stands for a CPU that spins on the next entry's owner bit.
void Cq::on_written(Time now) {
  const std::size_t before = landed_at_.size();
  while (landed_at_.size() < entries_) {
    const auto counter = static_cast<std::uint32_t>(consumed_ + landed_at_.size());
    const Cqe cqe = read(counter);
    if (cqe.get<Cqe::owner>() != owner_bit(counter, entries_)) break;
    if (cqe.get<Cqe::opcode>() == Cqe::resize_opcode) break;
    landed_at_.push(now);
  }
  if (landed_at_.size() != before) context_.activity().notify();
}

std::optional<Completion> Cq::take_completion() {
  if (landed_at_.empty()) return std::nullopt;
  const Cqe cqe = read(consumed_);
  Completion completion = parse(cqe);
  completion.visible_at = landed_at_.front();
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
  if (entries == entries_) return Errno::ok;
  if (entries <= landed_at_.size()) return Errno::einval;
  const std::uint64_t bytes = std::uint64_t{entries} * entry_bytes_;
  const host::VirtualAddress buffer = context_.memory().allocate(bytes);
  const Errno outcome = context_.resize_cq(number(), entries, buffer);
  if (outcome != Errno::ok) {
    context_.memory().release(buffer, bytes);
    return outcome;
  }
  std::vector<Cqe> held;
  for (std::uint32_t place = 0; place < landed_at_.size(); ++place) {
    held.push_back(read(consumed_ + place));
  }
  release_memory();
  buffer_ = buffer;
  entries_ = entries;
  std::uint32_t counter = ++consumed_;
  for (const Cqe& cqe : held) write(counter++, cqe);
  publish_index();
  watch();
  on_written(sim::now());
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
  std::uint32_t dropped = 0;
  for (auto place = static_cast<std::uint32_t>(landed_at_.size()); place-- > 0;) {
    const Cqe cqe = read(consumed_ + place);
    if (drop(cqe)) {
      ++dropped;
    } else if (dropped != 0) {
      write(consumed_ + place + dropped, cqe);
      landed_at_[place + dropped] = landed_at_[place];
    }
  }
  for (; dropped != 0; --dropped) consume();
}

void Cq::request_event(bool solicited_only, std::uint32_t events) {
  const auto sequence = static_cast<std::uint8_t>((events + 1) & CqDoorbell::sequence::max);
  const ArmCommand command = solicited_only ? ArmCommand::solicited : ArmCommand::any;
  record_.set<CqDoorbellRecord::arm_sequence>(sequence);
  record_.set<CqDoorbellRecord::arm_command>(command);
  record_.set<CqDoorbellRecord::arm_index>(consumed_ & index_mask);
  context_.memory().write(record_address_, record_.bytes);

  CqDoorbell doorbell;
  doorbell.set<CqDoorbell::sequence>(sequence);
  doorbell.set<CqDoorbell::command>(command);
  doorbell.set<CqDoorbell::cqn>(number());
  doorbell.set<CqDoorbell::consumer_index>(consumed_ & index_mask);
  context_.doorbells().arm(doorbell);
}

// A CQE ends its slot.
host::VirtualAddress Cq::address_of(std::uint32_t counter) const {
  return buffer_ + (std::uint64_t{counter % entries_ + 1} * entry_bytes_ - Cqe::size);
}

Cqe Cq::read(std::uint32_t counter) const {
  Cqe cqe;
  context_.memory().read(address_of(counter), cqe.bytes);
  return cqe;
}

void Cq::write(std::uint32_t counter, Cqe cqe) {
  cqe.set<Cqe::owner>(owner_bit(counter, entries_));
  context_.memory().write(address_of(counter), cqe.bytes);
}

void Cq::consume() {
  landed_at_.pop();
  ++consumed_;
  publish_index();
}

void Cq::publish_index() {
  record_.set<CqDoorbellRecord::consumer_index>(consumed_ & index_mask);
  context_.memory().write(record_address_, record_.bytes);
}

}  // namespace hcasim::mlx4::provider
