#include "models/hca/stages/timer_stage.h"

namespace hcasim::hca {

TimerStage::TimerStage(Core& core) : PipelineStage{core, Block::timers, Role::timer} {
  pipeline_.deadlines.set_consumer(*this);
}

void TimerStage::tick(Time now) {
  while (QueuePair* qp = pipeline_.deadlines.take_expired(now)) {
    if (qp->state == QpState::error) {
      qp->flush_asked_at = now;
      pipeline_.to_flush.add(*qp, now);
    } else {
      core_.transport->on_timer(*qp);
    }
  }
}

Time TimerStage::next_wake() const { return pipeline_.deadlines.first(); }

}  // namespace hcasim::hca
