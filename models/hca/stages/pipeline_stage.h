#pragma once

#include <algorithm>

#include "models/hca/core.h"
#include "sim/stage.h"

namespace hcasim::hca {

// A stage on the card's clock that takes one item at a time.
class PipelineStage : public sim::Stage {
 protected:
  explicit PipelineStage(Core& core, Role role = Role::work)
      : Stage{core.chip.simulation.scheduler, core.chip.clock, role},
        core_{core},
        chip_{core.chip},
        pipeline_{core.pipeline} {}

  bool is_busy(Time now) const { return now < free_at_; }
  Time when_free(Time ready) const { return std::max(ready, free_at_); }

  void stay_busy(Time until) { free_at_ = std::max(free_at_, until); }
  void stay_busy(Time now, const StageTiming& timing) {
    stay_busy(now + chip_.clock.duration(timing.interval));
  }
  void stall(const Turn& turn) { stay_busy(turn.retry_at); }

  Core& core_;
  Chip& chip_;
  Pipeline& pipeline_;

 private:
  Time free_at_{};
};

}  // namespace hcasim::hca
