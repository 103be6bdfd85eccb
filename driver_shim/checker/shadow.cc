#include "driver_shim/checker/shadow.h"

#include <fmt/format.h>

namespace hcasim::checker {
namespace {

template <typename Self>
auto* work_queue_in(Self& shadow, QueueId id) {
  if (id.kind == QueueKind::shared_receive) {
    auto* srq = shadow.srqs.find(hca::Srqn{id.number});
    return srq == nullptr ? nullptr : &srq->receives;
  }
  auto* qp = id.kind == QueueKind::completion ? nullptr : shadow.qps.find(hca::Qpn{id.number});
  return qp == nullptr ? nullptr : id.kind == QueueKind::send ? &qp->sends : &qp->receives;
}

// The size of the queue, if no request is in that slot.
std::size_t place_of(const sim::Queue<Outstanding>& requests, std::optional<std::uint32_t> slot) {
  std::size_t place = 0;
  while (slot && place < requests.size() && requests[place].slot != *slot) ++place;
  return place;
}

}  // namespace

const Outstanding* WorkQueueShadow::find(std::optional<std::uint32_t> slot) const {
  const std::size_t place = place_of(outstanding, slot);
  return place == outstanding.size() ? nullptr : &outstanding[place];
}

void WorkQueueShadow::retire(std::optional<std::uint32_t> slot) {
  std::size_t place = place_of(outstanding, slot);
  if (place == outstanding.size()) return;
  for (; place != 0; --place) {
    if (id.kind == QueueKind::shared_receive) {
      outstanding[place] = outstanding[place - 1];
    } else {
      outstanding.pop();
    }
  }
  outstanding.pop();
}

void WorkQueueShadow::clear() {
  outstanding.clear();
  early.clear();
}

QpShadow::QpShadow(const verbs::QpInfo& qp)
    : info{qp},
      sends{.id = verbs::send_queue(qp.qpn),
            .context = qp.context,
            .depth = qp.capacity.send_requests,
            .sges = qp.capacity.send_sges,
            .ring_room = qp.spec.send.entries()},
      receives{.id = verbs::receive_queue(qp.qpn), .context = qp.context} {
  if (!qp.spec.has_receive_queue()) return;
  receives.depth = qp.capacity.receive_requests;
  receives.sges = qp.capacity.receive_sges;
  receives.ring_room = qp.spec.receive.entries();
}

// One WQE of an SRQ always stays free, as the tail of its list.
SrqShadow::SrqShadow(const verbs::SrqInfo& srq)
    : info{srq},
      receives{.id = verbs::shared_queue(srq.srqn),
               .context = srq.context,
               .depth = srq.capacity,
               .sges = srq.sges,
               .ring_room = srq.spec.ring.entries() - 1} {}

const sim::Queue<Outstanding>& Shadow::outstanding(QueueId queue) const {
  static const sim::Queue<Outstanding> none;
  const WorkQueueShadow* found = work_queue_in(*this, queue);
  return found == nullptr ? none : found->outstanding;
}

hca::QpState Shadow::state_of(hca::Qpn qpn) const {
  const QpShadow* found = qps.find(qpn);
  return found == nullptr ? hca::QpState::reset : found->state;
}

QpShadow* Shadow::qp(hca::Qpn qpn) { return qps.find(qpn); }

CqShadow* Shadow::cq(hca::Cqn cqn) { return cqs.find(cqn); }

WorkQueueShadow* Shadow::queue(QueueId id) { return work_queue_in(*this, id); }

WorkQueueShadow* Shadow::queue_of(const Cqe& cqe) {
  if (cqe.queue.kind != QueueKind::receive) return queue(cqe.queue);
  QpShadow* owner = qp(hca::Qpn{cqe.queue.number});
  if (owner == nullptr) return nullptr;
  const std::optional<hca::Srqn> srq = owner->info.spec.srq;
  return srq ? queue(verbs::shared_queue(*srq)) : &owner->receives;
}

std::string name_of(QueueId queue) {
  switch (queue.kind) {
    case QueueKind::send: return fmt::format("the send queue of QP {:#x}", queue.number);
    case QueueKind::receive: return fmt::format("the receive queue of QP {:#x}", queue.number);
    case QueueKind::shared_receive: return fmt::format("SRQ {:#x}", queue.number);
    case QueueKind::completion: return fmt::format("CQ {:#x}", queue.number);
  }
  broken_invariant("every kind of queue has a name");
}

}  // namespace hcasim::checker
