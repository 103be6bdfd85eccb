#include "driver_shim/i40iw/provider/cq.h"

#include "driver_shim/i40iw/geometry.h"
#include "driver_shim/i40iw/provider/context.h"
#include "driver_shim/i40iw/provider/qp.h"
#include "models/i40iw/layouts/codes.h"

namespace hcasim::i40iw::provider {
namespace {

hca::CompletionOpcode completed_as(WqeOpcode opcode) {
  using enum hca::CompletionOpcode;
  switch (opcode) {
    case WqeOpcode::rdma_write: return rdma_write;
    case WqeOpcode::rdma_read:
    case WqeOpcode::rdma_read_with_inv: return rdma_read;
    case WqeOpcode::bind_mw: return bind_mw;
    case WqeOpcode::fast_reg: return fast_reg;
    case WqeOpcode::local_inv: return local_inv;
    default: return send;
  }
}

void describe_success(const Cqe& cqe, const Posted& request, verbs::Completion& completion) {
  if (completion.is_send) {
    completion.opcode = completed_as(cqe.get<Cqe::opcode>());
    if (completion.opcode == hca::CompletionOpcode::rdma_read) completion.length = request.length;
    return;
  }
  completion.opcode = hca::CompletionOpcode::recv;
  completion.length = cqe.get<Cqe::byte_count>();
  if (cqe.get<Cqe::invalidated>()) completion.invalidated = cqe.get<Cqe::invalidated_stag>();
}

}  // namespace

Cq::Cq(Context& context, hca::Cqn cqn, const verbs::CqSpec& spec)
    : verbs::Cq{context, cqn}, context_{context}, spec_{spec} {
  context_.watcher().watch(spec_.buffer, shadow_offset(spec_),
                           [this](Time now) { on_written(now); });
}

void Cq::release_memory() {
  context_.watcher().unwatch(spec_.buffer, shadow_offset(spec_));
  context_.memory().release(spec_.buffer, buffer_bytes(spec_));
}

// This stands for a CPU that spins on the next entry's valid bit.
void Cq::on_written(Time now) {
  for (std::size_t place = landed_at_.size(); place < spec_.entries; ++place) {
    if (read(place).get<Cqe::valid>() != polarity(consumed_ + place, spec_.entries)) break;
    landed_at_.push(now);
  }
  context_.activity().notify();
}

WorkRing* Cq::ring_of(const Cqe& cqe) const {
  Qp* const qp = context_.qp(cqe.get<Cqe::qpn>());
  if (qp == nullptr || cqe.get<Cqe::context>() != qp->spec().completion_context) return nullptr;
  WorkRing& ring = qp->ring_of(cqe);
  return ring.outstanding() == 0 ? nullptr : &ring;
}

bool Cq::has_completion() const {
  for (std::size_t place = 0; place < landed_at_.size(); ++place) {
    if (ring_of(read(place)) != nullptr) return true;
  }
  return false;
}

std::optional<verbs::Completion> Cq::take_completion() {
  skip_dead_entries();
  if (landed_at_.empty()) return std::nullopt;
  const Cqe cqe = read(0);
  return complete(cqe, *ring_of(cqe));
}

// A flush stays until it has stood for every request in the queue. Only the oldest gets its code.
verbs::Completion Cq::complete(Cqe cqe, WorkRing& ring) {
  const bool is_flush = cqe.get<Cqe::error>();
  const std::optional<Posted> request =
      is_flush ? ring.retire_oldest() : ring.retire(cqe.get<Cqe::wqe_index>());
  if (!request) throw verbs::Error{verbs::Errno::eio, "match a CQE with a posted work request"};

  verbs::Completion completion{.id = request->id,
                               .qpn = cqe.get<Cqe::qpn>(),
                               .is_send = cqe.get<Cqe::is_send>(),
                               .visible_at = landed_at_.front()};
  if (completion.is_send) {
    completion.work = hca::work_id(context_.attributes().lid, completion.qpn, request->counter);
  }
  if (is_flush) {
    ring.note_flushed();
    completion.status = status_of(cqe.get<Cqe::minor_error>());
  } else {
    describe_success(cqe, *request, completion);
  }

  if (is_flush && ring.outstanding() != 0) {
    cqe.set<Cqe::minor_error>(FlushCode::flushed);
    context_.memory().write(address_of(0), cqe.bytes);
  } else {
    consume();
  }
  return completion;
}

void Cq::purge(hca::Qpn qpn) {
  for (std::size_t place = 0; place < landed_at_.size(); ++place) {
    Cqe cqe = read(place);
    if (cqe.get<Cqe::qpn>() != qpn) continue;
    cqe.set<Cqe::context>(0);
    context_.memory().write(address_of(place), cqe.bytes);
  }
  skip_dead_entries();
}

// Left in place they would take up room, and the card would take them for news.
void Cq::skip_dead_entries() {
  while (!landed_at_.empty() && ring_of(read(0)) == nullptr) consume();
}

void Cq::request_event(bool solicited_only, std::uint32_t /*events*/) {
  skip_dead_entries();
  const auto sequence = shadow_.get<CqShadow::arm_sequence>() + 1U;
  shadow_.set<CqShadow::arm_sequence>(
      static_cast<std::uint8_t>(sequence & CqShadow::arm_sequence::max));
  shadow_.set<CqShadow::arm_solicited>(true);
  shadow_.set<CqShadow::arm_any>(!solicited_only);
  write_shadow();

  CqDoorbell doorbell;
  doorbell.set<CqDoorbell::cqn>(number());
  context_.ring(doorbell);
}

host::VirtualAddress Cq::address_of(std::size_t place) const {
  return spec_.buffer + (consumed_ + place) % spec_.entries * Cqe::size;
}

Cqe Cq::read(std::size_t place) const {
  Cqe cqe;
  context_.memory().read(address_of(place), cqe.bytes);
  return cqe;
}

void Cq::consume() {
  landed_at_.pop();
  shadow_.set<CqShadow::consumer_index>(static_cast<std::uint32_t>(++consumed_ % spec_.entries));
  write_shadow();
}

void Cq::write_shadow() {
  context_.memory().write(spec_.buffer + shadow_offset(spec_), shadow_.bytes);
}

}  // namespace hcasim::i40iw::provider
