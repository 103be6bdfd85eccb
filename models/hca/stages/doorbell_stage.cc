#include "models/hca/stages/doorbell_stage.h"

#include <utility>

namespace hcasim::hca {

DoorbellStage::DoorbellStage(Core& core) : PipelineStage{core, Block::doorbell} {
  pipeline_.doorbells.set_consumer(*this);
}

void DoorbellStage::accept(PendingDoorbell pending) {
  if (pipeline_.doorbells.full() && is_chained()) {
    // Chains must keep their order, so it is the oldest that makes way.
    decode(pipeline_.doorbells.front());
    pipeline_.doorbells.pop();
  } else if (pipeline_.doorbells.full()) {
    // A posted write cannot be refused. The QP is remembered, and its WQE fetched like any other.
    pending.wqe.reset();
    decode(pending);
    return;
  }
  const Time decoded = chip_.after(pending.arrived, chip_.config.doorbell.latency);
  pipeline_.doorbells.push(std::move(pending), decoded);
}

void DoorbellStage::accept(const ReceiveDoorbell& doorbell) {
  if (const auto* srqn = std::get_if<Srqn>(&doorbell.queue)) {
    return core_.srqs.credit(*srqn, doorbell);
  }
  QueuePair* qp = core_.find_qp(std::get<Qpn>(doorbell.queue));
  if (qp == nullptr || qp->context.doorbell_page != doorbell.page) return;
  qp->receive.credit(qp->context.receive_queue.ring, doorbell);
  if (!qp->context.srq) core_.resume_flushing(*qp);
}

void DoorbellStage::tick(Time now) {
  if (is_busy(now) || pipeline_.doorbells.ready_at() > now) return;
  decode(pipeline_.doorbells.front());
  pipeline_.doorbells.pop();
  stay_busy(now, chip_.config.doorbell);
}

Time DoorbellStage::next_wake() const { return when_free(pipeline_.doorbells.ready_at()); }

void DoorbellStage::decode(const PendingDoorbell& pending) {
  QueuePair* qp = core_.find_qp(pending.doorbell.qpn);
  if (qp == nullptr || qp->context.send_ring.entries == 0) return;
  if (qp->context.doorbell_page != pending.doorbell.page) return;
  if (is_chained()) add_chain(*qp, pending.doorbell);
  if (qp->state == QpState::init || qp->state == QpState::rtr) return;

  qp->send.doorbell = {pending.doorbell.sent, pending.arrived, chip_.now()};
  if (pending.wqe && take_wqe(*qp, pending)) return;
  qp->send.rung = true;
  core_.resume_fetching(*qp);
}

void DoorbellStage::add_chain(QueuePair& qp, const SendDoorbell& doorbell) {
  const Ring& ring = qp.context.send_ring;
  if (doorbell.count == 0U || qp.send.chains.size() >= ring.entries) return;
  Chain chain{qp.send.chains_announced++, doorbell.first, doorbell.count};
  chain.next.slot = doorbell.first_address ? ring.slot_at(*doorbell.first_address)
                                           : ring.slot_of(chain.next.slot);
  qp.send.chains.push(chain);
}

bool DoorbellStage::take_wqe(QueuePair& qp, const PendingDoorbell& pending) {
  const SendQueue& send = qp.send;
  if (qp.state != QpState::rts) return false;
  if (pending.counter != static_cast<std::uint16_t>(send.fetched)) return false;
  if (send.waiting() >= chip_.config.wqe_prefetch) return false;
  if (send.requests.size() >= qp.context.send_ring.entries) return false;

  SendWqe wqe;
  const ConstBytes bytes = pending.wqe->bytes().first(pending.wqe_bytes);
  const SlotState slot =
      chip_.formats.decode_send(qp.context, send.place(), bytes, chip_.simulation.buffers, wqe);
  if (slot != SlotState::ready) return false;
  trace_doorbell(chip_, core_.turn_for(qp, send.fetched, sim::Leg::send_queue), send.doorbell);
  chip_.probes.send_fetched.emit({qp.qpn, send.fetched, bytes, true});
  core_.admit(qp, slot, std::move(wqe));
  return true;
}

void trace_doorbell(const Chip& chip, const Turn& turn, const DoorbellTimes& times) {
  chip.trace(turn, sim::Step::doorbell_write, times.sent, times.arrived);
  chip.trace(turn, sim::Step::doorbell_decode, times.arrived, times.decoded);
}

}  // namespace hcasim::hca
