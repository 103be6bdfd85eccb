#include "models/hca/iwarp/placement.h"

#include <algorithm>

#include "models/hca/payload.h"
#include "models/hca/qp_rules.h"
#include "models/hca/stages/key_stage.h"

namespace hcasim::hca::iwarp {
namespace {

using Reason = Failure::Reason;

bool wraps(const Sge& range) { return range.length != 0 && range.length - 1 > ~range.address; }

// One attempt at one FPDU.
class Placement {
 public:
  Placement(Stack& stack, Turn& turn, Connection& connection, Arrival& arrival)
      : stack_{stack},
        core_{stack.core},
        turn_{turn},
        connection_{connection},
        qp_{*connection.qp},
        arrival_{arrival},
        size_{arrival.payload.size()} {}

  Progress run() {
    const auto decoded = wire::decode_fpdu(arrival_.packet);
    if (const auto* cause = std::get_if<wire::Cause>(&decoded)) return malformed(*cause);
    fpdu_ = std::get<wire::Fpdu>(decoded);
    switch (fpdu_.message) {
      case wire::Message::write: return write();
      case wire::Message::read_request: return read_request();
      case wire::Message::read_response: return read_response();
      case wire::Message::terminate: return terminate();
      default: return send();
    }
  }

 private:
  Progress send() {
    Inbound& inbound = connection_.inbound;
    if (fpdu_.msn != inbound.send_msn) return malformed(wire::Cause::msn_out_of_range);
    if (fpdu_.offset != inbound.send_offset) return malformed(wire::Cause::invalid_offset);
    if (const Progress claim = claim_receive(); claim != Progress::done) return claim;
    if (fpdu_.offset + size_ > total_length(qp_.claimed->wqe.sges)) {
      return refuse({.reason = Reason::receive_too_short});
    }
    const Progress progress = scatter(core_, turn_, qp_, inbound.send_offset, arrival_.payload);
    if (progress != Progress::done) return explain(progress);
    if (fpdu_.last) return finish_send(inbound.send_offset + size_);
    inbound.send_offset += size_;
    return Progress::done;
  }

  Progress claim_receive() {
    switch (core_.claim_receive(turn_, qp_, qp_.context.srq, arrival_.began)) {
      case ReceiveSearch::stalled: return Progress::stalled;
      case ReceiveSearch::empty: return refuse({.reason = Reason::no_receive});
      case ReceiveSearch::found:
        if (qp_.claimed->fault == Status::success) return Progress::done;
        fail_receive(qp_.claimed->fault);
        [[fallthrough]];
      default: return refuse({.reason = Reason::bad_wqe});
    }
  }

  Progress finish_send(std::uint32_t length) {
    Completion completion{.opcode = Opcode::send,
                          .byte_count = length,
                          .solicited = solicits(fpdu_.message),
                          .source = {.lid = connection_.remote.node}};
    if (invalidates(fpdu_.message)) {
      const KeyOutcome outcome = core_.key_engine.invalidate(turn_, qp_.key_user(), Key{fpdu_.stag},
                                                             connection_.remote.node);
      if (outcome.progress != Progress::done) return explain(outcome.progress);
      completion.opcode = Opcode::send_with_inv;
      completion.invalidated = Key{fpdu_.stag};
      arrival_.placed_at = outcome.finished;
    }
    core_.complete_receive(qp_, completion, turn_, std::max(turn_.now, arrival_.placed_at));
    ++connection_.inbound.send_msn;
    connection_.inbound.send_offset = 0;
    return Progress::done;
  }

  Progress write() {
    if (!allows(qp_.context.remote_access, Access::remote_write)) {
      return forbidden(KeyUse::remote_write);
    }
    return place_tagged();
  }

  // Each segment is checked by itself, and an empty one not at all.
  Progress place_tagged() {
    const Sge target{fpdu_.offset, size_, Key{fpdu_.stag}};
    if (wraps(target)) return refuse({.reason = Reason::offset_wraps});
    return explain(
        core_.mover.write(turn_, qp_.remote_memory(qp_.context.pd, KeyUse::remote_write, target, 0),
                          arrival_.payload));
  }

  Progress read_request() {
    sim::Queue<OwedResponse>& responses = connection_.outbound.responses;
    if (fpdu_.msn != connection_.inbound.read_msn) return malformed(wire::Cause::msn_out_of_range);
    if (responses.size() >= std::max(1U, connection_.own.ird)) {
      return malformed(wire::Cause::ird_exceeded);
    }
    const Sge source{fpdu_.read.source_offset, fpdu_.read.length, Key{fpdu_.read.source_stag}};
    if (source.length != 0) {
      if (const Progress check = check_source(source); check != Progress::done) return check;
    }
    ++connection_.inbound.read_msn;
    responses.push({fpdu_.read, turn_.work});
    stack_.resume(connection_);
    return Progress::done;
  }

  Progress check_source(const Sge& source) {
    if (!allows(qp_.context.remote_access, Access::remote_read)) {
      return forbidden(KeyUse::remote_read);
    }
    if (wraps(source)) return refuse({.reason = Reason::offset_wraps});
    return explain(core_.mover.check(turn_, qp_.key_user(), KeyUse::remote_read, source));
  }

  Progress read_response() {
    sim::Queue<AwaitedRead>& reads = connection_.outbound.reads;
    if (reads.empty()) return malformed(wire::Cause::unexpected_opcode);
    AwaitedRead& read = reads.front();
    const std::uint32_t left = read.sink.length - read.received;
    if (Key{fpdu_.stag} != read.sink.key) return malformed(wire::Cause::tagged_invalid_stag);
    if (fpdu_.offset != read.sink.address + read.received || size_ > left ||
        fpdu_.last != (size_ == left)) {
      return malformed(wire::Cause::tagged_out_of_bounds);
    }
    if (const Progress progress = place_tagged(); progress != Progress::done) return progress;
    read.received += size_;
    if (!fpdu_.last) return Progress::done;

    if (read.counter) finish_read(*qp_.send.find(*read.counter));
    reads.pop();
    stack_.resume(connection_);
    return Progress::done;
  }

  void finish_read(SendRequest& request) {
    if (request.wqe.opcode == Opcode::rdma_read_with_inv) {
      submit_key_job(core_, qp_, request, turn_.now);
    } else {
      core_.finish(qp_, request, Status::success);
    }
  }

  Progress terminate() {
    stack_.fail(connection_, {.reason = Reason::terminate_received},
                ConnectionEvent::Kind::terminated);
    return Progress::refused;
  }

  Progress explain(Progress progress) {
    return progress == Progress::refused ? refuse(refusal_in(turn_)) : progress;
  }
  Progress forbidden(KeyUse use) {
    return refuse({.reason = Reason::key_refused, .key = {use, KeyFault::not_permitted}});
  }
  Progress malformed(wire::Cause cause) {
    return refuse({.reason = Reason::bad_fpdu, .cause = cause});
  }

  Progress refuse(Failure failure) {
    failure.in_write = fpdu_.message == wire::Message::write;
    const Status status = report_for(failure).status;
    if (fpdu_.message == wire::Message::read_response) qp_.send_flush.first_status = status;
    if (qp_.claimed && fpdu_.message >= wire::Message::send) fail_receive(status);
    core_.chip.counters.add(failure.reason == Reason::key_refused
                                ? Counter::access_errors_received
                                : Counter::invalid_requests_received);
    stack_.terminate(connection_, failure, &arrival_.packet);
    return Progress::refused;
  }

  void fail_receive(Status status) {
    core_.complete_receive(qp_, {.opcode = Opcode::send, .status = status}, turn_, turn_.now);
  }

  Stack& stack_;
  Core& core_;
  Turn& turn_;
  Connection& connection_;
  QueuePair& qp_;
  Arrival& arrival_;
  std::uint32_t size_;
  wire::Fpdu fpdu_;
};

}  // namespace

Progress place(Stack& stack, Turn& turn, Connection& connection, Arrival& arrival) {
  if (!stack.core.contexts.load(turn, connection.qp->qpn)) return Progress::stalled;
  if (connection.phase == Phase::awaiting_ready) {
    connection.phase = Phase::streaming;
    stack.resume(connection);
  }
  return Placement{stack, turn, connection, arrival}.run();
}

}  // namespace hcasim::hca::iwarp
