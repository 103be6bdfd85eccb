#include "models/hca/stages/send_stage.h"

#include <utility>

#include "models/hca/qp_rules.h"
#include "models/hca/stages/key_stage.h"

namespace hcasim::hca {
namespace {

// After a retry, this passes what has been acknowledged meanwhile, and key operations, which are
// never repeated. Null at the end of the queue, or at a request that has failed.
SendRequest* next_request(SendQueue& send) {
  for (; send.next < send.started; ++send.next) {
    SendRequest& request = send.requests[send.next];
    if (request.finished && request.status != Status::success) return nullptr;
    if (!request.finished && request.on_wire) return &request;
  }
  return send.next < send.requests.size() ? &send.requests[send.next] : nullptr;
}

}  // namespace

SendStage::SendStage(Core& core) : PipelineStage{core, Block::requester} {
  pipeline_.to_execute.set_consumer(*this);
  pipeline_.key_jobs.add_producer(*this);
}

void SendStage::tick(Time now) {
  if (is_busy(now) || !has_room() || pipeline_.to_execute.ready_at() > now) return;
  QueuePair& qp = pipeline_.to_execute.front();
  const Step step = serve(qp);
  if (step == Step::stalled) return;
  pipeline_.to_execute.pop();
  if (step == Step::blocked) return;
  stay_busy(now, chip_.config.requester);
  core_.resume_execution(qp);
}

Time SendStage::next_wake() const {
  return has_room() ? when_free(pipeline_.to_execute.ready_at()) : never;
}

bool SendStage::has_room() const { return has_room_for_packet() && !pipeline_.key_jobs.full(); }

SendStage::Step SendStage::serve(QueuePair& qp) {
  if (!transmits_in(qp.state) || core_.transport->is_paused(qp)) return Step::blocked;
  SendRequest* request = next_request(qp.send);
  if (request == nullptr) return Step::blocked;

  Turn turn = core_.turn_for(qp, request->counter, sim::Leg::send_queue);
  const bool is_new = qp.send.next == qp.send.started;
  if (is_new && !may_start(qp, *request, turn)) return Step::blocked;
  turn.leg = sim::Leg::execution;
  if (!core_.contexts.load_first(turn, pipeline_.to_execute) ||
      !read_address_vector(turn, qp, *request)) {
    stall(turn);
    return Step::stalled;
  }
  if (is_new) start(qp, *request, turn);
  return request->on_wire ? build_packet(turn, qp, *request) : Step::advanced;
}

bool SendStage::may_start(QueuePair& qp, const SendRequest& request, const Turn& turn) {
  SendQueue& send = qp.send;
  if (qp.state != QpState::rts || send.failed) return false;

  const Hold hold = send.hold_on(request.wqe, qp.context, chip_.config.strong_ordering);
  if (hold == Hold::fence || hold == Hold::strong_ordering) {
    if (!send.stalled_since) send.stalled_since = turn.now;
  } else if (send.stalled_since) {
    chip_.trace(turn, sim::Step::ordering_stall, *send.stalled_since, turn.now);
    send.stalled_since.reset();
  }
  return hold == Hold::none && can_start(qp, request);
}

bool SendStage::read_address_vector(Turn& turn, QueuePair& qp, SendRequest& request) {
  auto* datagram = std::get_if<Datagram>(&request.wqe.details);
  if (datagram == nullptr || !datagram->address_vector || request.status != Status::success) {
    return true;
  }
  const SgeList source{*datagram->address_vector};
  Transfer& vector = qp.send.address_vector;
  if (!vector.buffer) vector = {.buffer = chip_.simulation.buffers.take(), .end = source[0].length};
  const Progress progress =
      core_.mover.read(turn, qp.local_memory(KeyUse::local_read, source, 0), vector);
  if (progress == Progress::stalled) return false;
  if (progress == Progress::done && vector.finished > turn.now) {
    turn.retry_at = vector.finished;
    return false;
  }

  if (progress == Progress::refused) {
    request.status = Status::loc_prot_err;
  } else if (const std::optional<Path> path = chip_.formats.decode_address_vector(
                 qp.context, vector.buffer->bytes().first(vector.end))) {
    datagram->path = *path;
  } else {
    request.status = Status::loc_qp_op_err;
  }
  datagram->address_vector.reset();
  vector = {};
  return true;
}

void SendStage::start(QueuePair& qp, SendRequest& request, const Turn& turn) {
  qp.send.start();
  core_.resume_fetching(qp);

  const Opcode opcode = request.wqe.opcode;
  request.on_wire = request.status == Status::success && goes_on_wire(opcode);
  on_start(qp, request);

  if (request.status != Status::success || opcode == Opcode::nop) {
    core_.finish(qp, request, request.status);
  } else if (is_key_operation(opcode)) {
    const Time handed_over = chip_.after(turn.now, chip_.config.requester.latency);
    chip_.trace(turn, sim::Step::key_handover, turn.now, handed_over);
    submit_key_job(core_, qp, request, handed_over);
    ++qp.send.next;
  }
}

}  // namespace hcasim::hca
