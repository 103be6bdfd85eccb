#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver_shim/checker/descriptor.h"
#include "driver_shim/checker/finding.h"
#include "driver_shim/verbs/attributes.h"
#include "models/presets/preset.h"
#include "sim/queue.h"

namespace hcasim::checker {

// A rule that has just been broken. The node, the cycle and the caller are added to it.
struct Breach {
  Rule rule{};
  QueueId queue;
  std::optional<std::uint32_t> slot;
  std::string message;   // what is wrong, as a clause with no full stop
  std::string expected;  // what should be there
  Fields fields;         // the descriptor or doorbell, marked()
};

Finding finding_of(Breach breach, std::string node, std::int64_t cycle);

class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void report(Breach breach) = 0;
};

// A request that was accepted, and that no poll or clean has yet given back.
struct Outstanding {
  std::uint64_t id = 0;
  std::uint32_t slot = 0;
  std::uint64_t length = 0;  // of its entries
  Time posted_at{};
};

// What a CQ should hold. Its consumer index should be `written - pending.size()`, plus at most
// `doubtful`.
struct CqContents {
  std::uint64_t written = 0;  // ever, by the card
  sim::Queue<Cqe> pending;    // oldest first, as the card wrote them
  // How many of the first may be gone, since they owe no further completion for certain.
  std::size_t doubtful = 0;
};

// The checker's own account, which is up to date in every call to an inspector, but for the WQEs
// that post_ended() has yet to return.
class Ledger {
 public:
  virtual ~Ledger() = default;
  // Oldest first. Empty for a queue that is not known.
  virtual const sim::Queue<Outstanding>& outstanding(QueueId queue) const = 0;
  virtual hca::QpState state_of(hca::Qpn qpn) const = 0;
};

struct Record {
  host::VirtualAddress address{};
  std::uint32_t bytes = 0;
};
using Records = std::vector<Record>;

// What one family's bytes mean, and the rules that only it has. There is one for each card. It is
// told only of queues that exist, and `memory` lasts as long as the queue.
class Inspector {
 public:
  virtual ~Inspector() = default;

  // These two need no queue. Bytes may be garbage, or too few. Only a send's fields depend on the
  // service.
  virtual Fields describe(QueueKind kind, hca::Service service, ConstBytes bytes) const = 0;
  // Whether the card can do it on this QP, so that a provider has no cause to refuse it. The
  // queue's room and capacities are judged elsewhere.
  virtual bool supports(const verbs::QpInfo& qp, const verbs::SendRequest& request) const = 0;

  // True if a clean takes a QP's CQEs out of the ring. If not they stay pending, as silent ones.
  virtual bool cleaning_removes_cqes() const { return true; }
  virtual std::uint32_t cqe_bytes(const verbs::CqInfo& cq,
                                  const verbs::ContextInfo& context) const = 0;

  virtual void context_opened(const verbs::ContextInfo& /*context*/) {}
  // Each returns the queue's doorbell records, which no other live queue may overlap.
  virtual Records cq_created(const verbs::CqInfo& cq, const verbs::ProgramMemory& memory) = 0;
  virtual Records srq_created(const verbs::SrqInfo& srq, const verbs::ProgramMemory& memory) = 0;
  virtual Records qp_created(const verbs::QpInfo& qp, const verbs::ProgramMemory& memory) = 0;
  // The queue's memory may be gone already. A QP is named by its send queue.
  virtual void destroyed(QueueId queue) = 0;

  // The card has changed its state, maybe in the middle of a verb.
  virtual void qp_state_changed(hca::Qpn qpn, hca::QpState from, hca::QpState to) = 0;
  // The provider has returned from taking it to RESET, so both rings start again.
  virtual void qp_reset(hca::Qpn qpn) = 0;

  virtual void post_began(QueueId /*queue*/) {}
  virtual void doorbell(const verbs::DoorbellStore& store) = 0;
  // Appends the WQEs that the post has added, less any padding: one for each accepted request, if
  // all is well. It reports a shortfall itself.
  virtual void post_ended(const verbs::Post& post, std::vector<Wqe>& added) = 0;
  virtual void armed(const verbs::Arm& arm, const CqContents& contents) = 0;

  // The card has just written these bytes.
  virtual Cqe cqe_written(hca::Cqn cqn, ConstBytes bytes) = 0;
  virtual void polled(const verbs::Poll& poll, const CqContents& contents) = 0;
  // After a reset or a destroy, for each CQ of the QP, and before qp_reset() or destroyed().
  virtual void cq_cleaned(hca::Cqn cqn, hca::Qpn qpn, const CqContents& contents) = 0;
  // `cq` has the new ring. The mark of the resize has been dropped from the pending CQEs.
  virtual void cq_resized(const verbs::CqInfo& cq, const CqContents& contents) = 0;
};

// All three must outlive the inspector.
struct Surroundings {
  Reporter& reporter;
  const Ledger& ledger;
  const verbs::DeviceAttributes& card;
};

std::unique_ptr<Inspector> make_inspector(presets::Family family, const Surroundings& surroundings);

// Inspector::describe(), with no card.
Fields describe(presets::Family family, QueueKind kind, hca::Service service, ConstBytes bytes);

}  // namespace hcasim::checker
