#pragma once

#include "models/hca/iwarp/stack.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::iwarp {

// Acts on TCP's timers.
class RetransmitStage final : public PipelineStage {
 public:
  explicit RetransmitStage(Stack& stack)
      : PipelineStage{stack.core, Block::timers, Role::timer}, stack_{stack} {
    stack_.tcp.set_timer_stage(*this);
  }

 private:
  void tick(Time now) override {
    while (Connection* connection = stack_.tcp.take_expired(now)) {
      if (!stack_.tcp.on_timeout(*connection)) give_up(*connection);
    }
  }

  Time next_wake() const override { return stack_.tcp.first_deadline(); }

  void give_up(Connection& connection) {
    if (receives_fpdus_in(connection.phase)) {
      connection.qp->send_flush.first_status = Status::retry_exc_err;
    }
    stack_.fail(connection, {.reason = Failure::Reason::timed_out},
                ConnectionEvent::Kind::timed_out);
  }

  Stack& stack_;
};

}  // namespace hcasim::hca::iwarp
