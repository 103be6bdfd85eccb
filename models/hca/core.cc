#include "models/hca/core.h"

#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

Core::Core(Chip wiring) : chip{std::move(wiring)} {}

QueuePair* Core::find_qp(Qpn qpn) {
  const auto found = qps.find(qpn);
  return found == qps.end() ? nullptr : &found->second;
}

void Core::resume_fetching(QueuePair& qp) {
  const SendQueue& send = qp.send;
  if (!send.rung || send.fetching) return;
  if (!transmits_in(qp.state) && !flushes_sends_in(qp.state)) return;
  // Waiting for room for a whole fetch keeps the reads few.
  const std::uint32_t batch = std::min(chip.config.wqe_fetch_slots, chip.config.wqe_prefetch);
  if (send.waiting() + batch > chip.config.wqe_prefetch) return;
  if (send.requests.size() >= qp.context.send_ring.entries) return;
  pipeline.to_fetch.add(qp, chip.now());
}

void Core::resume_execution(QueuePair& qp) {
  if (!transmits_in(qp.state) || transport->is_paused(qp)) return;
  if (qp.send.next < qp.send.requests.size()) pipeline.to_execute.add(qp, chip.now());
}

void Core::resume_retirement(QueuePair& qp) {
  const SendQueue& send = qp.send;
  const bool can_retire =
      !send.requests.empty() && (send.requests.front().finished || flushes_sends_in(qp.state));
  if (can_retire || send.has_drain_to_report() || qp.send_flush.asked_again) {
    pipeline.to_retire.add(qp, chip.now());
  }
}

void Core::resume_flushing(QueuePair& qp) {
  if (qp.state != QpState::error) return;
  qp.flush_asked_at = chip.now();
  pipeline.to_flush.add(qp, chip.now());
}

Status Core::check(const QueuePair& qp, const SendWqe& wqe) const {
  if (goes_on_wire(wqe.opcode) && !transport->offers(qp.context.service, wqe.opcode)) {
    return Status::loc_qp_op_err;
  }
  return check_send(qp.context, wqe, chip.config.memory_extensions);
}

void Core::admit(QueuePair& qp, SlotState slot, SendWqe&& wqe) {
  SendRequest& request = qp.send.add(std::move(wqe), qp.context.send_ring);
  request.status = slot == SlotState::ready ? check(qp, request.wqe) : Status::loc_qp_op_err;
  if (const Status fault = injected_status(qp, WorkQueue::send); fault != Status::success) {
    request.status = fault;
  }
  if (qp.context.signals_all) request.wqe.signaled = true;
  request.length = static_cast<std::uint32_t>(message_length(request.wqe));
  resume_execution(qp);
  resume_retirement(qp);
}

void Core::finish(QueuePair& qp, SendRequest& request, Status status) {
  qp.send.finish(request, status);
  resume_execution(qp);
  resume_retirement(qp);
}

ReceiveSearch Core::claim_receive(Turn& turn, QueuePair& qp, std::optional<Srqn> srq,
                                  Time asked_at) {
  if (qp.claimed) return ReceiveSearch::found;
  Claim claim{.pd = qp.context.pd, .cq = qp.context.receive_cq};
  const ReceiveSearch search =
      srq ? srqs.take(turn, *srq, asked_at, claim.wqe)
          : receives.take(turn, qp.receive, qp.context.receive_queue, asked_at, claim.wqe);
  if (search != ReceiveSearch::found) return search;

  const SrqContext* shared = srq ? srqs.find(*srq) : nullptr;
  const Ring& ring = shared != nullptr ? shared->queue.ring : qp.context.receive_queue.ring;
  claim.wqe_address = ring.offset_of(claim.wqe.slot);
  if (shared != nullptr) {
    claim.pd = shared->pd;
    if (qp.context.service == Service::xrc) {
      claim.cq = shared->xrc_cq.value_or(claim.cq);
      claim.xrc_srq = srq;
    }
  }
  claim.fault = injected_status(qp, WorkQueue::receive);
  qp.claimed = std::move(claim);
  return search;
}

void Core::complete_receive(QueuePair& qp, Completion completion, const Turn& turn, Time ready) {
  invariant(qp.claimed.has_value(), "a receive is claimed before it completes");
  completion.qpn = qp.qpn;
  completion.wqe_index = qp.claimed->wqe.slot;
  completion.xrc_srq = qp.claimed->xrc_srq;
  completion.wqe_address = qp.claimed->wqe_address;
  completion.user_context = qp.context.user_context;
  const Cqn cq = qp.claimed->cq;
  qp.claimed.reset();
  if (completion.status != Status::success) {
    qp.receive_flush.reported = true;
    if (chip.traits().flush_style == FlushStyle::counted && !qp.context.srq) {
      completion.doorbells_after = qp.receive.left();
      qp.receive.discard();
    }
  }

  const Time built = chip.after(ready, chip.config.completion.latency);
  chip.trace(turn, sim::Step::cqe_build, ready, built);
  pipeline.receive_completions.push({QpRef{qp}, cq, completion, turn.work}, built);
}

void Core::set_state(QueuePair& qp, QpState state) {
  const QpState from = std::exchange(qp.state, state);
  if (from == state) return;
  chip.probes.qp_state_changed.emit({chip.now(), qp.qpn, from, state});

  qp.send.reports_drain = state == QpState::sqd && qp.context.report_drained;
  if (flushes_sends_in(state)) {
    qp.send.packets_queued = 0;
    pipeline.deadlines.set(qp, never);
    transport->on_sends_abandoned(qp);
  }
  resume_flushing(qp);
  resume_fetching(qp);
  resume_execution(qp);
  resume_retirement(qp);
}

void Core::fail(QueuePair& qp, EventType event, std::uint32_t cause) {
  if (qp.state == QpState::error) return;
  raise({.event = AsyncEvent{event, raw(qp.qpn), cause}});
  set_state(qp, QpState::error);
}

Status Core::injected_status(const QueuePair& qp, WorkQueue queue) {
  Status status = Status::success;
  if (qp.qpn == subnet_management_qp || qp.qpn == general_services_qp) return status;
  const std::uint64_t count = ++requests_taken.at(raw(queue));
  for (const WorkRequestFault& fault : request_faults) {
    if (fault.queue == queue && fault.nth == count) status = fault.status;
  }
  return status;
}

}  // namespace hcasim::hca
