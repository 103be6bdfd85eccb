#pragma once

#include <string>

#include "models/hca/engine.h"
#include "models/hca/queue_pair.h"

namespace hcasim::hca {

// What carries requests between cards. It owns the stages between the fetch and the retirement of
// a WQE (a SendStage and a KeyStage among them), and attaches them to the port. It works through
// Core, which calls back here.
class Transport {
 public:
  virtual ~Transport() = default;

  // See Engine::connections().
  virtual iwarp::Connections* connections() { return nullptr; }

  // Whether it can run a QP with this context, in a state from INIT to SQD.
  virtual bool accepts(const QpContext& context, QpState state) const = 0;
  // Whether it can carry the operation. Key operations and NOPs need no carrying.
  virtual bool offers(Service service, Opcode opcode) const = 0;

  // Software is about to move the QP from its present state to `to`. The new context is in place.
  virtual void on_modify(QueuePair& qp, QpState to) = 0;
  // The QP has entered an error state, whoever caused it, and its sends will be flushed.
  virtual void on_sends_abandoned(QueuePair& qp) = 0;
  // The card has been reset, or has failed. Its QPs are already in RESET.
  virtual void on_card_reset() {}
  // A deadline that it set in Pipeline::deadlines has come. Not in the error state.
  virtual void on_timer(QueuePair& qp) = 0;
  // The key engine has refused the request's bind, registration or invalidation. It must finish
  // the request, or fail the QP.
  virtual void on_key_refused(QueuePair& qp, SendRequest& request, KeyRefusal refusal) = 0;

  // Whether the QP's sends are waiting for something after which it will resume them itself.
  virtual bool is_paused(const QueuePair& qp) const = 0;
  // Adds what only it knows.
  virtual void report_progress(const QueuePair& /*qp*/, QpProgress& /*progress*/) const {}
  // For a QP that is not in the error state. See Engine::has_prospects().
  virtual bool has_prospects(const QueuePair& qp, Time since) const = 0;
  // Whether anything is under way that belongs to no QP, such as a handshake.
  virtual bool has_own_work() const { return false; }
  // Completes "the oldest request waits ...". Nothing if it is not waiting for the peer.
  virtual std::optional<std::string> describe_wait(const QueuePair& qp) const = 0;
};

}  // namespace hcasim::hca
