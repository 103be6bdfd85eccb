#pragma once

#include <cstdint>
#include <functional>
#include <set>

#include "models/hca/core.h"
#include "models/hca/iwarp/tcp.h"

namespace hcasim::hca::iwarp {

// Why a transfer or an invalidation was refused.
inline Failure refusal_in(const Turn& turn) {
  if (!turn.refusal) return {.reason = Failure::Reason::bad_wqe};
  return {.reason = Failure::Reason::key_refused, .key = *turn.refusal};
}

// How many of one stage's segments may wait for the link.
class Quota {
 public:
  explicit Quota(std::uint32_t depth) : left_{depth} {}

  void set_producer(sim::Stage& stage) { producer_ = &stage; }
  bool has_room() const { return left_ != 0; }
  void take() { --left_; }
  void give_back() {
    if (left_++ == 0) producer_->wake();
  }

 private:
  std::uint32_t left_;
  sim::Stage* producer_ = nullptr;
};

// What the transport's stages share, and the steps in a connection's life that more than one of
// them takes.
struct Stack {
  explicit Stack(Core& engine) : core{engine} {}

  void tell_driver(Connection& connection, ConnectionEvent::Kind kind) const;

  // Whether `speaker` may build a segment now. If so, the stream is its own until end_message().
  static bool take_turn(Connection& connection, Speaker speaker);
  void end_message(Connection& connection);
  // Gives a turn to whatever may have been waiting to send.
  void resume(Connection& connection);

  // The ways to end. Each tells the driver, and leaves a QP that was running in the error state.
  // With a FIN, unless one has been sent.
  void wind_down(Connection& connection, ConnectionEvent::Kind kind);
  void abort(Connection& connection, ConnectionEvent::Kind kind);
  // Without a word to the peer.
  void drop(Connection& connection, ConnectionEvent::Kind kind);
  // With a Terminate, and an event for the QP.
  void terminate(Connection& connection, const Failure& failure,
                 const fabric::Packet* offender = nullptr);
  // With a RST, and an event for the QP.
  void fail(Connection& connection, const Failure& failure, ConnectionEvent::Kind kind);
  // Forgets a connection once each side has acknowledged the other's FIN. There is no TIME-WAIT.
  void remove_if_done(Connection& connection);

  // Completes the request with the failure's status, and terminates when it retires.
  void fail_request(QueuePair& qp, SendRequest& request, const Failure& failure);

  Core& core;
  ConnectionTable table;
  Tcp tcp{core.chip, table};
  Quota requests{core.chip.config.requester.fifo_depth};
  Quota responses{core.chip.config.reply.fifo_depth};
  std::set<std::uint16_t> listening_ports;
  std::function<void(const ConnectionEvent&)> handler;
  sim::Probe<Terminated> terminations;

 private:
  void release(Connection& connection, ConnectionEvent::Kind kind);
  void raise_event(const Connection& connection, const Failure& failure);
};

}  // namespace hcasim::hca::iwarp
