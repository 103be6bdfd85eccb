#include "models/hca/ib/execution.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "fabric/ib/layouts.h"
#include "models/hca/ib/addressing.h"
#include "models/hca/ib/replies.h"
#include "models/hca/payload.h"
#include "models/hca/qp_rules.h"

namespace hcasim::hca::ib {
namespace {

using enum Outcome;

Outcome outcome_of(Progress progress, Outcome if_refused) {
  if (progress == Progress::refused) return if_refused;
  return progress == Progress::done ? executed : stalled;
}

// One attempt at one packet. Each step returns `executed` to let the next go ahead.
class Execution {
 public:
  Execution(Core& core, Turn& turn, QueuePair& qp, Pd pd, Arrival& arrival)
      : core_{core},
        turn_{turn},
        qp_{qp},
        user_{qp.qpn, pd},
        state_{qp.responder},
        arrival_{arrival},
        headers_{arrival.headers},
        starts_{wire::starts_message(headers_.position)},
        ends_{wire::ends_message(headers_.position)},
        offset_{starts_ ? 0 : state_.offset} {}

  Outcome run() {
    if (!fits_message()) return invalid_request;
    switch (headers_.operation) {
      case wire::Operation::send: return send();
      case wire::Operation::write: return write();
      case wire::Operation::read_request: return read();
      default: return atomic();
    }
  }

 private:
  bool fits_message() const {
    const bool in_order = starts_ ? !state_.message : state_.message == headers_.operation;
    const bool right_size =
        ends_ ? arrival_.size() <= qp_.context.mtu : arrival_.size() == qp_.context.mtu;
    return in_order && right_size &&
           std::uint64_t{offset_} + arrival_.size() <= qp_.context.max_message_bytes;
  }

  bool is_enabled(Access operation) const { return allows(qp_.context.remote_access, operation); }

  Sge named_range(std::uint32_t length) const {
    return {headers_.address, length, Key{headers_.rkey}};
  }

  Outcome claim_receive() {
    const std::optional<Srqn> srq =
        qp_.context.service == Service::xrc ? Srqn{headers_.xrc_srq} : qp_.context.srq;
    switch (core_.claim_receive(turn_, qp_, srq, arrival_.began)) {
      case ReceiveSearch::found:
        return qp_.claimed->fault == Status::success ? executed : injected_fault;
      case ReceiveSearch::stalled: return stalled;
      case ReceiveSearch::empty: return not_ready;
      default: return receive_queue_unreachable;
    }
  }

  Outcome fill_receive(std::uint32_t offset, Transfer& transfer) {
    return outcome_of(scatter(core_, turn_, qp_, offset, transfer), receive_not_writable);
  }

  Outcome send() {
    if (headers_.invalidate_key && !core_.chip.config.memory_extensions) return invalid_request;
    if (const Outcome outcome = claim_receive(); outcome != executed) return outcome;
    const SgeList& sges = qp_.claimed->wqe.sges;

    // A datagram's buffer starts with room for a GRH, whether or not it has one.
    const bool is_datagram = qp_.context.service == Service::ud;
    const std::uint32_t offset = is_datagram ? wire::Grh::size : offset_;
    const std::uint32_t length = offset + arrival_.size();
    if (length > total_length(sges)) return receive_too_short;
    if (const Outcome outcome = fill_receive(0, arrival_.extra); outcome != executed)
      return outcome;
    if (const Outcome outcome = fill_receive(offset, arrival_.payload); outcome != executed) {
      return outcome;
    }

    Time reportable = turn_.now;
    if (headers_.invalidate_key) {
      const KeyOutcome invalidation =
          core_.key_engine.invalidate(turn_, user_, Key{*headers_.invalidate_key}, headers_.source);
      if (invalidation.progress != Progress::done) {
        return outcome_of(invalidation.progress, invalidate_refused);
      }
      reportable = invalidation.finished;
    }
    if (ends_) complete_receive(length, reportable);
    return accept_data(reportable);
  }

  Outcome write() {
    if (!is_enabled(Access::remote_write)) return invalid_request;
    if (starts_) state_.write_target = named_range(headers_.dma_length);
    const Sge& target = state_.write_target;
    const std::uint32_t length = offset_ + arrival_.size();
    if (ends_ ? length != target.length : length >= target.length) return invalid_request;
    if (headers_.immediate) {
      if (const Outcome outcome = claim_receive(); outcome != executed) return outcome;
    }

    const Progress progress =
        core_.mover.write(turn_, qp_.remote_memory(user_.pd, KeyUse::remote_write, target, offset_),
                          arrival_.payload);
    if (progress != Progress::done) return outcome_of(progress, access_error);
    if (headers_.immediate) complete_receive(length, turn_.now);
    return accept_data(turn_.now);
  }

  Outcome read() {
    const Sge source = named_range(headers_.dma_length);
    if (!is_enabled(Access::remote_read) || !has_read_resources(qp_)) return invalid_request;
    if (source.length > qp_.context.max_message_bytes) return invalid_request;
    if (source.length != 0) {
      const Progress progress = core_.mover.check(turn_, user_, KeyUse::remote_read, source);
      if (progress != Progress::done) return outcome_of(progress, access_error);
    }
    const Psn psn = accept(packets_for(source.length, qp_.context.mtu));
    queue_reply(core_, qp_,
                {.operation = wire::Operation::read_response,
                 .psn = psn,
                 .ready = turn_.now,
                 .work = turn_.work,
                 .source = source,
                 .pd = user_.pd});
    return executed;
  }

  // The receive stage stalls from the read to the write, which is what makes this atomic among
  // the card's QPs. Operands are in the host's byte order.
  Outcome atomic() {
    constexpr std::uint32_t size = sizeof(std::uint64_t);
    if (!is_enabled(Access::remote_atomic) || !has_read_resources(qp_)) return invalid_request;
    if (headers_.address % size != 0) return invalid_request;
    const Sge target = named_range(size);
    const KeyedMemory memory = qp_.remote_memory(user_.pd, KeyUse::remote_atomic, target, 0);

    Transfer& fetched = arrival_.extra;
    if (!fetched.buffer) fetched = {.buffer = core_.chip.simulation.buffers.take(), .end = size};
    Progress progress = core_.mover.read(turn_, memory, fetched);
    if (progress != Progress::done) return outcome_of(progress, access_error);
    if (fetched.finished > turn_.now) {
      turn_.retry_at = fetched.finished;
      return stalled;
    }

    const std::uint64_t original = boost::endian::load_little_u64(fetched.buffer->bytes().data());
    const bool adds = headers_.operation == wire::Operation::fetch_add;
    if (adds || original == headers_.compare) {
      Transfer& stored = arrival_.payload;
      if (stored.moved == 0) stored = {.buffer = core_.chip.simulation.buffers.take(), .end = size};
      boost::endian::store_little_u64(stored.buffer->bytes().data(),
                                      headers_.swap_or_add + (adds ? original : 0));
      progress = core_.mover.write(turn_, memory, stored);
      if (progress != Progress::done) return outcome_of(progress, access_error);
    }
    queue_atomic_reply(core_, qp_, {accept(1), original}, turn_);
    return executed;
  }

  void complete_receive(std::uint32_t length, Time reportable) {
    Opcode opcode = headers_.immediate ? Opcode::send_with_imm : Opcode::send;
    if (headers_.invalidate_key) opcode = Opcode::send_with_inv;
    if (headers_.operation == wire::Operation::write) opcode = Opcode::rdma_write_with_imm;
    const bool is_datagram = qp_.context.service == Service::ud;
    const Source source{.qpn = is_datagram ? Qpn{headers_.source_qp} : qp_.context.remote_qpn,
                        .lid = headers_.source,
                        .service_level = headers_.service_level,
                        .has_grh = is_datagram && headers_.grh,
                        .pkey_index = is_datagram ? arrival_.pkey_index : std::uint8_t{0}};
    core_.complete_receive(qp_,
                           {.opcode = opcode,
                            .byte_count = length,
                            .immediate = headers_.immediate.value_or(0),
                            .invalidated = Key{headers_.invalidate_key.value_or(0)},
                            .solicited = headers_.solicited,
                            .source = source},
                           turn_, reportable);
  }

  // Returns the packet's own PSN.
  Psn accept(std::uint32_t psns) {
    state_.nak_sent = false;
    state_.message = ends_ ? std::nullopt : std::optional{headers_.operation};
    state_.offset = offset_ + arrival_.size();
    if (ends_) ++state_.msn;
    state_.expected += psns;
    return state_.expected - psns;
  }

  // An ACK leaves no sooner than the data has left the card for memory.
  Outcome accept_data(Time reportable) {
    const Psn psn = accept(1);
    if (headers_.ack_request && is_reliable(qp_.context.service)) {
      const Time data_left = arrival_.payload.finished - core_.chip.pcie.latency();
      queue_reply(core_, qp_,
                  {.psn = psn, .ready = std::max(reportable, data_left), .work = turn_.work});
    }
    return executed;
  }

  Core& core_;
  Turn& turn_;
  QueuePair& qp_;
  KeyUser user_;
  ResponderState& state_;
  Arrival& arrival_;
  const wire::Headers& headers_;
  bool starts_;
  bool ends_;
  std::uint32_t offset_;  // of this packet, in its message
};

}  // namespace

Outcome execute(Core& core, Turn& turn, QueuePair& qp, Arrival& arrival) {
  const std::optional<Pd> pd = domain_of(core, qp, arrival.headers);
  return pd ? Execution{core, turn, qp, *pd, arrival}.run() : invalid_request;
}

}  // namespace hcasim::hca::ib
