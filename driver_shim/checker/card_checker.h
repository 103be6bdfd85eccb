#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "driver_shim/checker/checker.h"
#include "driver_shim/checker/court.h"
#include "driver_shim/checker/record_book.h"
#include "driver_shim/checker/ring_watch.h"
#include "driver_shim/verbs/observer.h"
#include "models/host/pcie.h"

namespace hcasim::checker {

// Follows the queues of one card, and brings each thing that a provider does before the family's
// inspector and the rules that fit every family.
class CardChecker final : public verbs::Observer, private Reporter {
 public:
  CardChecker(Checker& checker, const CardSite& site);

  void context_opened(const verbs::ContextInfo& context,
                      const verbs::ProgramMemory& memory) override;
  void context_closed(verbs::ContextId context) override;
  void cq_created(const verbs::CqInfo& cq) override;
  void cq_resizing(hca::Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) override;
  void cq_resized(hca::Cqn cqn, std::optional<std::uint32_t> capacity) override;
  void cq_destroyed(hca::Cqn cqn) override;
  void srq_created(const verbs::SrqInfo& srq) override;
  void srq_destroyed(hca::Srqn srqn) override;
  void qp_created(const verbs::QpInfo& qp) override;
  void qp_reset(hca::Qpn qpn) override;
  void qp_destroyed(hca::Qpn qpn) override;
  void post_began(QueueId queue) override;
  void post_ended(const verbs::Post& post) override;
  void doorbell(const verbs::DoorbellStore& store) override;
  void polled(const verbs::Poll& poll) override;
  void armed(const verbs::Arm& arm) override;
  std::uint64_t cqes_written() const override { return cqes_written_; }

 private:
  struct Program {
    verbs::ContextInfo info;
    const verbs::ProgramMemory* memory = nullptr;
  };

  void report(Breach breach) override;
  Court court();
  void on_written(const host::DmaWritten& write);
  void on_state_changed(const hca::QpStateChanged& change);
  void watch_ring(const verbs::CqInfo& cq);
  void clean(hca::Cqn cqn, const std::function<bool(const Cqe&)>& is_dead);
  void clean_after(QpShadow& qp);
  void forget_qp(hca::Qpn qpn);

  Checker& checker_;
  CardSite site_;
  Shadow shadow_;
  KeyShadow keys_;
  RingWatch rings_;
  RecordBook records_;
  std::unique_ptr<Inspector> inspector_;
  std::map<verbs::ContextId, Program> programs_;
  std::uint64_t cqes_written_ = 0;
  std::string_view caller_;  // of the call that is being judged
  std::vector<Wqe> added_;   // kept for its room
};

}  // namespace hcasim::checker
