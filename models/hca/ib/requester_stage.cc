#include "models/hca/ib/requester_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/ib/request_headers.h"
#include "models/hca/ib/transmit_stage.h"
#include "models/hca/qp_rules.h"
#include "models/hca/stages/key_stage.h"

namespace hcasim::hca::ib {
namespace {

// Any more, and the responder could not tell a new packet from a duplicate.
constexpr Psn max_unacknowledged = 1 << 23;

bool goes_on_wire(Opcode opcode) { return opcode != Opcode::nop && !is_key_operation(opcode); }

// After a retry, this passes what has been acknowledged meanwhile, and key operations, which are
// never repeated. Null at the end of the queue, or at a request that has failed.
SendRequest* next_request(SendQueue& send) {
  for (; send.next < send.started; ++send.next) {
    SendRequest& request = send.requests[send.next];
    if (request.finished && request.status != Status::success) return nullptr;
    if (!request.finished && request.has_packets()) return &request;
  }
  return send.next < send.requests.size() ? &send.requests[send.next] : nullptr;
}

}  // namespace

RequesterStage::RequesterStage(Core& core) : PipelineStage{core} {
  pipeline_.to_execute.set_consumer(*this);
  pipeline_.requests.add_producer(*this);
  pipeline_.key_jobs.add_producer(*this);
}

void RequesterStage::tick(Time now) {
  if (is_busy(now) || !has_room() || pipeline_.to_execute.ready_at() > now) return;
  QueuePair& qp = pipeline_.to_execute.front();
  const Step step = serve(qp);
  if (step == Step::stalled) return;
  pipeline_.to_execute.pop();
  if (step == Step::blocked) return;  // whatever ends the wait gives it another turn
  stay_busy(now, chip_.config.requester);
  core_.resume_execution(qp);
}

Time RequesterStage::next_wake() const {
  return has_room() ? when_free(pipeline_.to_execute.ready_at()) : never;
}

bool RequesterStage::has_room() const {
  return !pipeline_.requests.full() && !pipeline_.key_jobs.full();
}

RequesterStage::Step RequesterStage::serve(QueuePair& qp) {
  if (!transmits_in(qp.state) || qp.requester.waits_for_receiver) return Step::blocked;
  SendRequest* request = next_request(qp.send);
  if (request == nullptr) return Step::blocked;

  Turn turn = core_.turn_for(qp, request->counter, sim::Leg::send_queue);
  const bool is_new = qp.send.next == qp.send.started;
  if (is_new && !may_start(qp, *request, turn)) return Step::blocked;
  turn.leg = sim::Leg::execution;
  if (!core_.contexts.load(turn, qp.qpn)) {
    stall(turn);
    return Step::stalled;
  }
  if (is_new) start(qp, *request, turn);
  return request->has_packets() ? build_packet(turn, qp, *request) : Step::advanced;
}

bool RequesterStage::may_start(QueuePair& qp, const SendRequest& request, const Turn& turn) {
  SendQueue& send = qp.send;
  const RequesterState& state = qp.requester;
  if (qp.state != QpState::rts || send.failed) return false;

  const Hold hold = send.hold_on(request.wqe, qp.context, chip_.config.strong_ordering);
  if (hold == Hold::fence || hold == Hold::strong_ordering) {
    if (!send.stalled_since) send.stalled_since = turn.now;
  } else if (send.stalled_since) {
    chip_.trace(turn, sim::Activity::ordering_stall, *send.stalled_since, turn.now);
    send.stalled_since.reset();
  }

  const Psn unacknowledged = state.next - state.acknowledged;
  const bool window_is_open =
      !is_reliable(qp.context.service) || unacknowledged == 0 ||
      unacknowledged + packets_for(request.length, qp.context.mtu) <= max_unacknowledged;
  return hold == Hold::none && window_is_open;
}

void RequesterStage::start(QueuePair& qp, SendRequest& request, const Turn& turn) {
  RequesterState& state = qp.requester;
  qp.send.start();
  core_.resume_fetching(qp);

  const Opcode opcode = request.wqe.opcode;
  request.first_psn = state.next;
  if (request.status == Status::success && goes_on_wire(opcode)) {
    state.next += packets_for(request.length, qp.context.mtu);
  }
  request.end_psn = state.next;

  if (request.status != Status::success || opcode == Opcode::nop) {
    core_.finish(qp, request, request.status);
  } else if (is_key_operation(opcode)) {
    const Time handed_over = chip_.after(turn.now, chip_.config.requester.latency);
    chip_.trace(turn, sim::Activity::card, turn.now, handed_over);
    submit_key_job(core_, qp, request, handed_over);
    ++qp.send.next;
  }
}

RequesterStage::Step RequesterStage::build_packet(Turn& turn, QueuePair& qp, SendRequest& request) {
  RequesterState& state = qp.requester;
  const Psn psn = std::max({state.cursor, state.acknowledged, request.first_psn});
  const Progress progress = gather(turn, qp, request, psn);
  if (progress == Progress::stalled) {
    stall(turn);
    return Step::stalled;
  }
  Transfer payload = std::exchange(state.payload, {});
  if (progress == Progress::refused) {
    core_.finish(qp, request, Status::loc_prot_err);
    return Step::advanced;
  }
  // The stage is done with a packet when its read requests have all left.
  if (payload.moved != 0) stay_busy(chip_.pcie.read_slot_at());

  const wire::Headers headers = request_headers(core_, qp, request, psn);
  const bool ends_message = wire::ends_message(headers.position);
  state.cursor = ends_message ? request.end_psn : psn + 1;
  request.asked_from_psn = psn;
  if (ends_message) ++qp.send.next;
  ++qp.send.packets_queued;

  OutgoingRequest outgoing{.packet = wire::encode(headers, std::move(payload.buffer), payload.end),
                           .qp = QpRef{qp},
                           .attempt = state.attempt,
                           .counter = request.counter,
                           .end_psn = state.cursor,
                           .wants_answer = headers.ack_request,
                           .ends_message = ends_message};
  outgoing.packet.work = turn.work;
  pipeline_.requests.push(std::move(outgoing),
                          ready_to_transmit(chip_, turn, chip_.config.requester, payload.finished));
  return Step::advanced;
}

Progress RequesterStage::gather(Turn& turn, QueuePair& qp, const SendRequest& request, Psn psn) {
  const SendWqe& wqe = request.wqe;
  Transfer& payload = qp.requester.payload;
  if (is_read_or_atomic(wqe.opcode) || request.length == 0) {
    payload = {};
    return Progress::done;
  }

  const auto offset = static_cast<std::uint32_t>(psn - request.first_psn) * qp.context.mtu;
  if (!payload.buffer || qp.requester.payload_psn != psn) {
    const std::uint32_t size = std::min(qp.context.mtu, request.length - offset);
    const std::uint32_t inlined =
        std::min(size, wqe.inline_length - std::min(offset, wqe.inline_length));
    payload = {.buffer = chip_.simulation.buffers.take(), .begin = inlined, .end = size};
    qp.requester.payload_psn = psn;
    if (inlined != 0) {
      std::ranges::copy(wqe.inline_data->bytes().subspan(offset, inlined),
                        payload.buffer->bytes().begin());
    }
  }
  const std::uint32_t gathered = offset - std::min(offset, wqe.inline_length);
  return core_.mover.read(turn, qp.local_memory(KeyUse::local_read, wqe.sges, gathered), payload);
}

}  // namespace hcasim::hca::ib
