#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/ib/state.h"
#include "models/hca/receive_queue.h"
#include "models/hca/send_queue.h"

namespace hcasim::hca {

// The receive that an arriving message fills.
struct Claim {
  Receive wqe;
  std::uint64_t wqe_address = 0;
  Pd pd{};  // an SRQ has its own
  Cqn cq{};
  std::optional<Srqn> xrc_srq;
  Status fault = Status::success;  // see WorkRequestFault
};

// How far a queue that has failed has been reported.
struct Flush {
  Status first_status = Status::wr_flush_err;  // a transport may blame the queue for the failure
  bool reported = false;                       // so all that follows is flushed
  bool asked_again = false;                    // see Engine::flush_again()
};

// A QP keeps its address for as long as the engine lives, so stages can point to it. Whatever
// they hold from before a reset, they know by its epoch.
struct QueuePair {
  KeyUser key_user() const { return {qpn, context.pd}; }
  KeyedMemory local_memory(KeyUse use, const SgeList& sges, std::uint64_t offset) const {
    return {key_user(), use, {sges.data(), sges.size()}, offset, context.reserved_lkey};
  }
  // With XRC, each request reaches the protection domain of the SRQ that it names.
  KeyedMemory remote_memory(Pd pd, KeyUse use, const Sge& range, std::uint64_t offset) const {
    return {{qpn, pd}, use, {&range, 1}, offset, std::nullopt};
  }

  Qpn qpn{};
  std::uint32_t epoch = 0;
  QpState state = QpState::reset;
  QpContext context;

  SendQueue send;
  ReceiveQueue receive;
  std::optional<Claim> claimed;
  Flush send_flush;
  Flush receive_flush;
  ib::RequesterState requester;
  ib::ResponderState responder;

  // In the error state, the receive queue is looked at again and again, ever less often.
  Time flush_asked_at{};
  Time flush_pause{};

  // The one timer: for an ACK, after an RNR NAK, or for the next flush.
  Time deadline = never;
  Time deadline_booked = never;

  // Which of the stages' lists it is on.
  bool in_fetch_list = false;
  bool in_execute_list = false;
  bool in_reply_list = false;
  bool in_retire_list = false;
  bool in_flush_list = false;
};

// A pointer to a QP that goes stale when the QP is reset.
class QpRef {
 public:
  QpRef() = default;
  explicit QpRef(QueuePair& qp) : qp_{&qp}, epoch_{qp.epoch} {}

  QueuePair* get() const { return qp_ != nullptr && qp_->epoch == epoch_ ? qp_ : nullptr; }

 private:
  QueuePair* qp_ = nullptr;
  std::uint32_t epoch_ = 0;
};

}  // namespace hcasim::hca
