#pragma once

#include "driver_shim/verbs/observations.h"

namespace hcasim::verbs {

// Is told what the providers of one card do. No call blocks or takes simulated time, and calls
// about a queue that it was never told of are ignored.
//
// It reads the program's memory during a call, so the provider's verb must have returned (unless
// the name says otherwise), and the thread that called it must not have gone on. The doorbells of a
// post or an arm come after its beginning and before its end. Calls on different queues may
// overlap.
class Observer {
 public:
  virtual ~Observer() = default;

  // `memory` must last until the context is closed, which forgets its queues without judging them.
  virtual void context_opened(const ContextInfo& context, const ProgramMemory& memory) = 0;
  virtual void context_closed(ContextId context) = 0;

  virtual void cq_created(const CqInfo& cq) = 0;
  // Before the driver is asked, since the card then writes to the new buffer.
  virtual void cq_resizing(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) = 0;
  // With the new capacity, or none if it failed.
  virtual void cq_resized(Cqn cqn, std::optional<std::uint32_t> capacity) = 0;
  virtual void cq_destroyed(Cqn cqn) = 0;

  virtual void srq_created(const SrqInfo& srq) = 0;
  virtual void srq_destroyed(Srqn srqn) = 0;

  virtual void qp_created(const QpInfo& qp) = 0;
  // The provider has taken it to RESET. Other changes of state are learnt from the card.
  virtual void qp_reset(Qpn qpn) = 0;
  virtual void qp_destroyed(Qpn qpn) = 0;

  // It reads no memory, so it may be told late, as long as that is before the post's doorbells.
  virtual void post_began(QueueId queue) = 0;
  virtual void post_ended(const Post& post) = 0;
  virtual void doorbell(const DoorbellStore& store) = 0;
  virtual void polled(const Poll& poll) = 0;
  virtual void armed(const Arm& arm) = 0;

  // By the card, to all CQs.
  virtual std::uint64_t cqes_written() const = 0;
};

}  // namespace hcasim::verbs
