#include "driver_shim/checker/mlx4/inspector.h"

#include <boost/container/flat_map.hpp>

#include "driver_shim/checker/mlx4/completion_queue.h"
#include "driver_shim/checker/mlx4/fields.h"
#include "driver_shim/checker/mlx4/meaning.h"
#include "driver_shim/checker/mlx4/receive_queues.h"
#include "driver_shim/checker/mlx4/send_queue.h"
#include "models/mlx4/layouts/contexts.h"
#include "sim/number_map.h"

namespace hcasim::mlx4::inspection {
namespace {

using checker::CqContents;
using checker::Records;

// What has been stored to a context's pages, and that no verb has yet accounted for.
struct Pages {
  std::uint32_t cqe_bytes = Cqe::size;
  // The two maps change with every verb, so they are flat and keep their room.
  boost::container::flat_map<hca::Qpn, bool> posting;  // and whether its doorbell has been rung
  std::optional<std::uint32_t> stray_doorbell;
  boost::container::flat_map<hca::Cqn, CqDoorbell> arms;
  BlueFlamePage blueflame;
};

struct QueuePair {
  verbs::QpInfo info;
  SendQueue sends;
  std::optional<ReceiveQueue> receives;
};

class Inspector final : public checker::Inspector {
 public:
  explicit Inspector(const checker::Surroundings& surroundings) : around_{surroundings} {}

  Fields describe(QueueKind kind, hca::Service service, ConstBytes bytes) const override {
    switch (kind) {
      case QueueKind::send: return describe_send({service}, bytes);
      case QueueKind::receive: return describe_receive(bytes);
      case QueueKind::shared_receive: return describe_shared_receive(bytes);
      case QueueKind::completion: return describe_cqe(bytes);
    }
    return {};
  }

  bool supports(const verbs::QpInfo& qp, const verbs::SendRequest& request) const override {
    return is_supported(around_.card, qp.spec, request);
  }

  std::uint32_t cqe_bytes(const verbs::CqInfo& /*cq*/,
                          const verbs::ContextInfo& context) const override {
    return context.cqe_bytes;
  }

  void context_opened(const verbs::ContextInfo& context) override {
    pages_[context.id] = {.cqe_bytes = context.cqe_bytes};
  }

  Records cq_created(const verbs::CqInfo& cq, const verbs::ProgramMemory& memory) override {
    cqs_.erase(cq.cqn);
    cqs_.try_emplace(cq.cqn, around_.reporter, cq, memory, pages_[cq.context].cqe_bytes);
    return {{cq.spec.doorbell_record, CqDoorbellRecord::size}};
  }

  Records srq_created(const verbs::SrqInfo& srq, const verbs::ProgramMemory& memory) override {
    srqs_.erase(srq.srqn);
    srqs_.try_emplace(srq.srqn, around_.reporter, srq, memory);
    return {{srq.spec.doorbell_record, ReceiveDoorbellRecord::size}};
  }

  // The two rings share a buffer, and the one with the wider slots comes first.
  Records qp_created(const verbs::QpInfo& qp, const verbs::ProgramMemory& memory) override {
    const verbs::QpSpec& spec = qp.spec;
    qps_.erase(qp.qpn);
    if (spec.send.stride() < wqe_chunk_bytes) return {};  // an XRC target has no rings
    Ring sends{&memory, spec.buffer, spec.send.entries(), spec.send.stride()};
    Ring receives{&memory, spec.buffer, spec.receive.entries(), spec.receive.stride()};
    if (spec.has_receive_queue() && receives.stride > sends.stride) {
      sends.base = spec.buffer + spec.receive.bytes();
    } else {
      receives.base = spec.buffer + spec.send.bytes();
    }
    QueuePair& pair = qps_.try_emplace(qp.qpn, QueuePair{qp, {around_, qp, sends}, {}});
    if (!spec.has_receive_queue()) return {};
    pair.receives.emplace(around_.reporter, qp, receives);
    return {{spec.doorbell_record, ReceiveDoorbellRecord::size}};
  }

  void destroyed(QueueId queue) override {
    const hca::Qpn qpn{queue.number};
    if (queue.kind == QueueKind::completion) {
      cqs_.erase(hca::Cqn{queue.number});
    } else if (queue.kind == QueueKind::shared_receive) {
      srqs_.erase(hca::Srqn{queue.number});
    } else if (const QueuePair* qp = qps_.find(qpn)) {
      pages_[qp->info.context].posting.erase(qpn);
      qps_.erase(qpn);
    }
  }

  void qp_state_changed(hca::Qpn qpn, hca::QpState from, hca::QpState to) override {
    QueuePair* const qp = qps_.find(qpn);
    if (qp == nullptr || from != hca::QpState::reset || to != hca::QpState::init) return;
    qp->sends.left_reset();
    if (qp->receives) qp->receives->left_reset();
  }

  void qp_reset(hca::Qpn qpn) override {
    QueuePair* const qp = qps_.find(qpn);
    if (qp == nullptr) return;
    qp->sends.reset();
    if (qp->receives) qp->receives->reset();
  }

  void post_began(QueueId queue) override {
    if (queue.kind != QueueKind::send) return;
    const QueuePair* const qp = qps_.find(hca::Qpn{queue.number});
    if (qp != nullptr) pages_[qp->info.context].posting[qp->info.qpn] = false;
  }

  void doorbell(const verbs::DoorbellStore& store) override {
    Pages& pages = pages_[store.context];
    if (store.page == verbs::DoorbellPage::blueflame) {
      pages.blueflame.store(store.offset, store.bytes);
    } else if (store.offset == CqDoorbell::offset && store.bytes.size() == CqDoorbell::size) {
      const auto arm = CqDoorbell::from(store.bytes);
      pages.arms[arm.get<CqDoorbell::cqn>()] = arm;
    } else if (store.offset == SendDoorbell::offset && store.bytes.size() == SendDoorbell::size) {
      const auto post =
          pages.posting.find(SendDoorbell::from(store.bytes).get<SendDoorbell::qpn>());
      if (post != pages.posting.end()) {
        post->second = true;
      } else {
        pages.stray_doorbell = ControlWord::from(store.bytes).get<ControlWord::value>();
      }
    }
  }

  void post_ended(const verbs::Post& post, std::vector<checker::Wqe>& added) override {
    if (post.queue.kind == QueueKind::shared_receive) {
      SharedQueue* const srq = srqs_.find(hca::Srqn{post.queue.number});
      if (srq != nullptr) srq->posted(post, added);
      return;
    }
    QueuePair* const qp = qps_.find(hca::Qpn{post.queue.number});
    if (qp == nullptr) return;
    if (post.queue.kind == QueueKind::send) {
      qp->sends.posted(post, take_announcement(*qp, post.trace), added);
    } else if (qp->receives) {
      qp->receives->posted(post, added);
    }
  }

  // A doorbell that names no CQ being armed is taken for this one's.
  void armed(const verbs::Arm& arm, const CqContents& contents) override {
    const CompletionQueue& cq = cqs_.at(arm.cqn);
    auto& arms = pages_[cq.context()].arms;
    auto rung = arms.contains(arm.cqn) ? arms.find(arm.cqn) : arms.begin();
    std::optional<CqDoorbell> doorbell;
    if (rung != arms.end()) {
      doorbell = rung->second;
      arms.erase(rung);
    }
    cq.armed(arm, doorbell, contents);
  }

  checker::Cqe cqe_written(hca::Cqn cqn, ConstBytes bytes) override {
    const auto cqe = Cqe::from(bytes.last(Cqe::size));
    const hca::Qpn qpn = cqe.get<Cqe::qpn>();
    const std::uint16_t index = cqe.get<Cqe::wqe_counter>();
    QueuePair* const qp = qps_.find(qpn);
    const bool is_datagram = qp != nullptr && qp->info.spec.service == hca::Service::ud;
    checker::Cqe entry = interpret_cqe(cqe, is_datagram, cqs_.at(cqn).has_timestamps());
    if (entry.silent) return entry;

    if (cqe.get<Cqe::is_send>()) {
      entry.queue = verbs::send_queue(qpn);
      if (qp == nullptr) return entry;
      entry.slot = qp->sends.ring().slot_of(index);
      qp->sends.completed(index);
      return entry;
    }
    entry.queue = verbs::receive_queue(qpn);
    SharedQueue* srq = nullptr;
    if ((raw(qpn) & xrc_target_bit) != 0) {
      const hca::Srqn srqn = cqe.get<Cqe::xrc_srqn>();
      entry.queue = verbs::shared_queue(srqn);
      srq = srqs_.find(srqn);
    } else if (qp != nullptr && qp->info.spec.srq) {
      srq = srqs_.find(*qp->info.spec.srq);
    }
    if (srq != nullptr) {
      entry.slot = index;
      srq->completed(index);
    }
    return entry;
  }

  void polled(const verbs::Poll& poll, const CqContents& contents) override {
    cqs_.at(poll.cqn).polled(poll, contents);
  }

  void cq_cleaned(hca::Cqn cqn, hca::Qpn qpn, const CqContents& contents) override {
    cqs_.at(cqn).cleaned(qpn, contents);
    const QueuePair* const qp = qps_.find(qpn);
    if (qp == nullptr || !qp->info.spec.srq || qp->info.spec.receive_cq != cqn) return;
    const hca::Srqn srqn = *qp->info.spec.srq;
    if (SharedQueue* const srq = srqs_.find(srqn)) {
      srq->judge_free_list(around_.ledger.outstanding(verbs::shared_queue(srqn)).size());
    }
  }

  void cq_resized(const verbs::CqInfo& cq, const CqContents& contents) override {
    cqs_.at(cq.cqn).resized(cq, contents);
  }

 private:
  // While no other post is under way, whatever was stored is this one's doing.
  Announcement take_announcement(const QueuePair& qp, const verbs::Trace& trace) {
    Pages& pages = pages_[qp.info.context];
    Announcement told{.rung = pages.posting[qp.info.qpn], .stray = pages.stray_doorbell};
    pages.posting.erase(qp.info.qpn);
    const bool alone = pages.posting.empty();
    if (alone) pages.stray_doorbell.reset();
    told.pushes = pages.blueflame.take(alone ? std::nullopt : std::optional{qp.info.qpn});
    for (const Push& push : told.pushes) {
      std::optional<Flaw> flaw = pages.blueflame.judge_reuse(push, trace);
      if (!flaw && !push.judge_order()) flaw = judge_traced_push(trace);
      if (flaw) qp.sends.witness().report(std::move(*flaw));
    }
    return told;
  }

  checker::Surroundings around_;
  sim::NumberMap<verbs::ContextId, Pages> pages_;
  sim::NumberMap<hca::Qpn, QueuePair> qps_;
  sim::NumberMap<hca::Srqn, SharedQueue> srqs_;
  sim::NumberMap<hca::Cqn, CompletionQueue> cqs_;
};

}  // namespace

std::unique_ptr<checker::Inspector> make_inspector(const checker::Surroundings& surroundings) {
  return std::make_unique<Inspector>(surroundings);
}

}  // namespace hcasim::mlx4::inspection
