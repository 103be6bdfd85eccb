#include "driver_shim/checker/mthca/inspector.h"

#include <map>
#include <set>

#include "driver_shim/checker/mthca/completion_queue.h"
#include "driver_shim/checker/mthca/send_queue.h"
#include "driver_shim/checker/mthca/shared_queue.h"

namespace hcasim::mthca::inspection {
namespace {

using verbs::QueueKind;

// Hands each observation to the queue that it is about.
class Inspector final : public checker::Inspector {
 public:
  Inspector(Chip chip, const checker::Surroundings& surroundings)
      : chip_{chip}, surroundings_{surroundings} {}

  Fields describe(QueueKind kind, hca::Service service, ConstBytes bytes) const override {
    if (kind == QueueKind::send) return describe_send({chip_, service}, bytes);
    if (kind != QueueKind::completion) return describe_receive(bytes);
    return bytes.size() < Cqe::size ? Fields{} : inspection::describe(Cqe::from(bytes));
  }

  // An atomic's operands take the place of one segment.
  bool supports(const verbs::QpInfo& qp, const verbs::SendRequest& request) const override {
    if (request.opcode == hca::Opcode::nop || request.invalidate_sink) return false;
    if (hca::is_atomic(request.opcode) && request.local.size() > 1) return false;
    if (hca::is_read_or_atomic(request.opcode) && request.inline_data) return false;
    return has_operation(qp.spec.service, request.opcode);
  }

  std::uint32_t cqe_bytes(const verbs::CqInfo& /*cq*/,
                          const verbs::ContextInfo& /*context*/) const override {
    return Cqe::size;
  }

  checker::Records cq_created(const verbs::CqInfo& cq,
                              const verbs::ProgramMemory& memory) override {
    cqs_.erase(cq.cqn);
    return cqs_.try_emplace(cq.cqn, setting(cq.context, memory), cq).first->second.records();
  }

  checker::Records srq_created(const verbs::SrqInfo& srq,
                               const verbs::ProgramMemory& memory) override {
    srqs_.erase(srq.srqn);
    return srqs_.try_emplace(srq.srqn, setting(srq.context, memory), srq).first->second.records();
  }

  checker::Records qp_created(const verbs::QpInfo& info,
                              const verbs::ProgramMemory& memory) override {
    qps_.erase(info.qpn);
    const Qp& qp = qps_.try_emplace(info.qpn, setting(info.context, memory), info).first->second;
    checker::Records records = qp.sends.records();
    if (qp.receives) std::ranges::copy(qp.receives->records(), std::back_inserter(records));
    return records;
  }

  void destroyed(QueueId queue) override {
    posting_.erase(queue);
    if (queue.kind == QueueKind::completion) cqs_.erase(hca::Cqn{queue.number});
    if (queue.kind == QueueKind::shared_receive) srqs_.erase(hca::Srqn{queue.number});
    if (queue.kind != QueueKind::send) return;
    posting_.erase({QueueKind::receive, queue.number});
    qps_.erase(hca::Qpn{queue.number});
  }

  void qp_state_changed(hca::Qpn /*qpn*/, hca::QpState /*from*/, hca::QpState /*to*/) override {}

  void qp_reset(hca::Qpn qpn) override {
    Qp& qp = qps_.at(qpn);
    qp.sends.reset();
    if (qp.receives) qp.receives->reset();
  }

  void post_began(QueueId id) override {
    WorkQueue* const queue = work_queue(id);
    if (queue == nullptr) return;
    queue->post_began();
    posting_.insert(id);
  }

  void post_ended(const verbs::Post& post, std::vector<checker::Wqe>& added) override {
    WorkQueue* const queue = work_queue(post.queue);
    if (queue == nullptr) return;
    queue->post_ended(post, added);
    if (!queue->is_posting()) posting_.erase(post.queue);
  }

  void doorbell(const verbs::DoorbellStore& store) override {
    if (store.page != verbs::DoorbellPage::uar || store.bytes.size() != doorbell_bytes) return;
    if (store.offset == SendDoorbell::offset) {
      ring(verbs::send_queue(SendDoorbell::from(store.bytes).get<SendDoorbell::qpn>()), store);
    } else if (store.offset == ReceiveDoorbell::offset && chip_ == Chip::tavor) {
      const auto doorbell = ReceiveDoorbell::from(store.bytes);
      const bool is_shared = doorbell.get<ReceiveDoorbell::units>() == 0;
      ring({is_shared ? QueueKind::shared_receive : QueueKind::receive,
            doorbell.get<ReceiveDoorbell::number>()},
           store);
    } else if (store.offset == CqDoorbell::offset) {
      const auto doorbell = CqDoorbell::from(store.bytes);
      const auto cq = cqs_.find(doorbell.get<CqDoorbell::cqn>());
      if (cq != cqs_.end() && cq->second.context() == store.context) cq->second.rung(doorbell);
    }
  }

  void armed(const verbs::Arm& arm, const checker::CqContents& contents) override {
    cqs_.at(arm.cqn).armed(arm, contents);
  }

  checker::Cqe cqe_written(hca::Cqn /*cqn*/, ConstBytes bytes) override {
    const auto cqe = Cqe::from(bytes);
    checker::Cqe entry = meaning_of(cqe);
    const auto found = qps_.find(cqe.get<Cqe::qpn>());
    if (found == qps_.end()) return entry;
    const Qp& qp = found->second;
    if (!qp.is_datagram) {
      namespace field = verbs::wc_field;
      entry.defined &= static_cast<verbs::WcFields>(
          ~(field::source_qpn | field::source_lid | field::service_level | field::path_bits));
    }

    const bool is_counted = chip_ == Chip::tavor && cqe.is_error();
    const std::uint32_t count = is_counted ? cqe.get<Cqe::doorbell_count>() : 0;
    if (cqe.is_send()) {
      entry.slot = qp.sends.ring().slot_at(cqe.wqe_address());
      if (is_counted && entry.slot) {
        entry.further_flushes = qp.sends.flushed_after(*entry.slot, count);
      }
    } else if (qp.receives) {
      entry.slot = qp.receives->ring().slot_at(cqe.wqe_address());
      entry.further_flushes = count;
    } else if (SharedQueue* const srq = srq_of(qp)) {
      entry.slot = srq->ring().slot_at(cqe.wqe_address());
      if (entry.slot) srq->completed(*entry.slot);
    }
    return entry;
  }

  void polled(const verbs::Poll& poll, const checker::CqContents& contents) override {
    cqs_.at(poll.cqn).polled(poll, contents);
  }

  // Cleaning frees the SRQ's WQEs whose CQEs it drops.
  void cq_cleaned(hca::Cqn cqn, hca::Qpn qpn, const checker::CqContents& contents) override {
    cqs_.at(cqn).cleaned(qpn, contents);
    const Qp& qp = qps_.at(qpn);
    const SharedQueue* const srq = srq_of(qp);
    if (srq != nullptr && cqn == qp.receive_cq && !srq->is_posting()) srq->audit();
  }

  void cq_resized(const verbs::CqInfo& cq, const checker::CqContents& contents) override {
    cqs_.at(cq.cqn).resized(cq, contents);
  }

 private:
  struct Qp {
    Qp(const Setting& setting, const verbs::QpInfo& info)
        : sends{setting, info},
          srq{info.spec.srq},
          receive_cq{info.spec.receive_cq},
          is_datagram{info.spec.service == hca::Service::ud} {
      if (!srq) receives.emplace(setting, info);
    }

    SendQueue sends;
    std::optional<ReceiveQueue> receives;
    std::optional<hca::Srqn> srq;
    hca::Cqn receive_cq;
    bool is_datagram;
  };

  Setting setting(verbs::ContextId context, const verbs::ProgramMemory& memory) const {
    return {chip_, context, surroundings_.reporter, surroundings_.ledger, memory};
  }

  SharedQueue* srq_of(const Qp& qp) {
    const auto found = qp.srq ? srqs_.find(*qp.srq) : srqs_.end();
    return found == srqs_.end() ? nullptr : &found->second;
  }

  WorkQueue* work_queue(QueueId id) {
    if (id.kind == QueueKind::shared_receive) {
      const auto srq = srqs_.find(hca::Srqn{id.number});
      return srq == srqs_.end() ? nullptr : &srq->second;
    }
    const auto found = qps_.find(hca::Qpn{id.number});
    if (found == qps_.end()) return nullptr;
    Qp& qp = found->second;
    if (id.kind == QueueKind::send) return &qp.sends;
    return qp.receives ? &*qp.receives : nullptr;
  }

  // A doorbell that names a queue with no post under way is a mistake of one that has.
  void ring(QueueId named, const verbs::DoorbellStore& store) {
    WorkQueue* queue = work_queue(named);
    if (queue != nullptr && queue->context() != store.context) queue = nullptr;
    for (const QueueId id : posting_) {
      if (queue != nullptr && queue->is_posting()) break;
      WorkQueue* const other = work_queue(id);
      if ((id.kind == QueueKind::send) == (named.kind == QueueKind::send) && other != nullptr &&
          other->context() == store.context) {
        queue = other;
      }
    }
    if (queue != nullptr) queue->rung(store.bytes);
  }

  Chip chip_;
  checker::Surroundings surroundings_;
  std::map<hca::Cqn, CompletionQueue> cqs_;
  std::map<hca::Srqn, SharedQueue> srqs_;
  std::map<hca::Qpn, Qp> qps_;
  std::set<QueueId> posting_;
};

}  // namespace

std::unique_ptr<checker::Inspector> make_inspector(Chip chip,
                                                   const checker::Surroundings& surroundings) {
  return std::make_unique<Inspector>(chip, surroundings);
}

}  // namespace hcasim::mthca::inspection
