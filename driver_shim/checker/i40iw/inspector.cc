#include "driver_shim/checker/i40iw/inspector.h"

#include <fmt/format.h>

#include <map>

#include "driver_shim/checker/i40iw/completion_ring.h"
#include "driver_shim/checker/i40iw/fields.h"
#include "driver_shim/checker/i40iw/meaning.h"
#include "driver_shim/checker/i40iw/work_ring.h"
#include "driver_shim/i40iw/geometry.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::CqContents;
using checker::QueueId;
using checker::QueueKind;
using checker::Records;
using checker::Rule;
using hca::Opcode;

class Inspector final : public checker::Inspector {
 public:
  explicit Inspector(const checker::Surroundings& surroundings) : surroundings_{surroundings} {}

  checker::Fields describe(QueueKind kind, hca::Service /*service*/,
                           ConstBytes bytes) const override {
    if (kind == QueueKind::send) return send_fields(bytes);
    return kind == QueueKind::completion ? cqe_fields(bytes) : receive_fields(bytes);
  }

  bool supports(const verbs::QpInfo& qp, const verbs::SendRequest& request) const override {
    if (request.invalidate_sink && (request.opcode != Opcode::rdma_read || request.local.empty())) {
      return false;
    }
    switch (request.opcode) {
      case Opcode::send:
      case Opcode::send_with_inv:
      case Opcode::rdma_write:
      case Opcode::bind_mw:
      case Opcode::local_inv: return true;
      case Opcode::rdma_read: return !request.inline_data && request.local.size() <= 1;
      case Opcode::fast_reg:
        return qp.spec.is_privileged() && page_size_of(request.fast_reg.log_page_size) &&
               request.fast_reg.length <= FastRegisterWqe::length::max;
      default: return false;
    }
  }

  bool cleaning_removes_cqes() const override { return false; }
  std::uint32_t cqe_bytes(const verbs::CqInfo& /*cq*/,
                          const verbs::ContextInfo& /*context*/) const override {
    return Cqe::size;
  }

  Records cq_created(const verbs::CqInfo& cq, const verbs::ProgramMemory& memory) override {
    cqs_.erase(cq.cqn);
    const CompletionRing& ring =
        cqs_.try_emplace(cq.cqn, surroundings_.reporter, memory, cq).first->second;
    ring.created();
    return {{ring.shadow_address(), shadow_bytes}};
  }

  Records qp_created(const verbs::QpInfo& info, const verbs::ProgramMemory& memory) override {
    const verbs::QpSpec& spec = info.spec;
    qps_.erase(info.qpn);
    Qp fresh{{surroundings_, memory, verbs::send_queue(info.qpn), spec.buffer, spec.send},
             {surroundings_, memory, verbs::receive_queue(info.qpn),
              spec.buffer + receive_ring_offset(spec), spec.receive}};
    Qp& qp = qps_.emplace(info.qpn, std::move(fresh)).first->second;
    qp.sends.start(Rule::wqe_owner_wrong);
    qp.receives.start(Rule::wqe_owner_wrong);
    return {{spec.buffer + shadow_offset(spec), shadow_bytes}};
  }

  void destroyed(QueueId queue) override {
    if (queue.kind == QueueKind::completion) cqs_.erase(hca::Cqn{queue.number});
    if (queue.kind == QueueKind::send) qps_.erase(hca::Qpn{queue.number});
  }

  void qp_reset(hca::Qpn qpn) override {
    qps_.at(qpn).sends.start(Rule::stale_after_reset);
    qps_.at(qpn).receives.start(Rule::stale_after_reset);
  }

  void post_began(QueueId queue) override {
    if (queue.kind != QueueKind::send) return;
    qps_.at(hca::Qpn{queue.number}).rung = false;
    stray_.reset();
  }

  void doorbell(const verbs::DoorbellStore& store) override {
    if (store.page != verbs::DoorbellPage::uar || store.bytes.size() != SendDoorbell::size) return;
    if (store.offset == SendDoorbell::offset - doorbell_page) {
      const hca::Qpn qpn = SendDoorbell::from(store.bytes).get<SendDoorbell::qpn>();
      if (const auto qp = qps_.find(qpn); qp != qps_.end()) {
        qp->second.rung = true;
      } else {
        stray_ = qpn;
      }
    } else if (store.offset == CqDoorbell::offset - doorbell_page) {
      const auto cq = cqs_.find(CqDoorbell::from(store.bytes).get<CqDoorbell::cqn>());
      if (cq != cqs_.end()) cq->second.rung();
    }
  }

  void post_ended(const verbs::Post& post, std::vector<checker::Wqe>& added) override {
    const hca::Qpn qpn{post.queue.number};
    Qp& qp = qps_.at(qpn);
    if (post.queue.kind != QueueKind::send) {
      qp.receives.take(post, added);
      return;
    }
    qp.sends.take(post, added);
    if (post.accepted() != 0 && !qp.rung) report_unrung(qpn, qp.sends);
  }

  void armed(const verbs::Arm& arm, const CqContents& /*contents*/) override {
    cqs_.at(arm.cqn).armed(arm);
  }

  // The CQE of a Read has no length, so the provider must remember the WQE's.
  checker::Cqe cqe_written(hca::Cqn /*cqn*/, ConstBytes bytes) override {
    const auto cqe = Cqe::from(bytes);
    checker::Cqe meaning = meaning_of_cqe(cqe);
    const auto qp = qps_.find(cqe.get<Cqe::qpn>());
    if (qp == qps_.end() || !meaning.slot ||
        meaning.means.opcode != verbs::wc_number(hca::CompletionOpcode::rdma_read)) {
      return meaning;
    }
    if (const auto length = qp->second.sends.length_at(*meaning.slot)) {
      meaning.means.length = *length;
      meaning.defined |= verbs::wc_field::length;
    }
    return meaning;
  }

  void polled(const verbs::Poll& poll, const CqContents& contents) override {
    cqs_.at(poll.cqn).polled(poll, contents);
  }

  void cq_cleaned(hca::Cqn cqn, hca::Qpn qpn, const CqContents& contents) override {
    cqs_.at(cqn).cleaned(qpn, contents);
  }

  // The card has no SRQs and cannot resize a CQ, and its rings are the same in every state.
  Records srq_created(const verbs::SrqInfo& /*srq*/,
                      const verbs::ProgramMemory& /*memory*/) override {
    return {};
  }
  void cq_resized(const verbs::CqInfo& /*cq*/, const CqContents& /*contents*/) override {}
  void qp_state_changed(hca::Qpn /*qpn*/, hca::QpState /*from*/, hca::QpState /*to*/) override {}

 private:
  struct Qp {
    WorkRing sends;
    WorkRing receives;
    bool rung = false;  // since its latest post began
  };

  // The tail in the shadow area is no excuse: it lags the card, which may have gone idle since.
  void report_unrung(hca::Qpn qpn, const WorkRing& sends) const {
    if (surroundings_.ledger.state_of(qpn) == hca::QpState::error) return;
    const std::string expected = fmt::format("{:#x} in the send doorbell", raw(qpn));
    if (stray_) {
      sends.report({Rule::doorbell_wqe_mismatch, "",
                    fmt::format("the doorbell names QP {:#x}, which does not exist", raw(*stray_)),
                    expected});
    } else {
      sends.report({Rule::doorbell_missing, "",
                    "the post has returned without ringing the QP's doorbell", expected});
    }
  }

  checker::Surroundings surroundings_;
  std::map<hca::Qpn, Qp> qps_;
  std::map<hca::Cqn, CompletionRing> cqs_;
  std::optional<hca::Qpn> stray_;  // named by a doorbell since the latest post began
};

}  // namespace

std::unique_ptr<checker::Inspector> make_inspector(const checker::Surroundings& surroundings) {
  return std::make_unique<Inspector>(surroundings);
}

}  // namespace hcasim::i40iw::inspection
