#pragma once

#include <algorithm>

#include "models/hca/core.h"
#include "sim/stage.h"

namespace hcasim::hca {

// A stage on the card's clock that takes one item at a time.
class PipelineStage : public sim::Stage {
 protected:
  PipelineStage(Core& core, Block block, Role role = Role::work)
      : Stage{core.chip.simulation.scheduler, core.chip.clock, role},
        core_{core},
        chip_{core.chip},
        pipeline_{core.pipeline},
        block_{block} {}

  bool is_busy(Time now) const { return now < free_at_; }
  Time when_free(Time ready) const { return std::max(ready, free_at_); }

  void stay_busy(Time until) { occupy(until, false); }
  void stay_busy(Time now, const StageTiming& timing) {
    stay_busy(now + chip_.clock.duration(timing.interval));
  }
  void stall(const Turn& turn) { occupy(turn.retry_at, true); }

  Core& core_;
  Chip& chip_;
  Pipeline& pipeline_;

 private:
  void occupy(Time until, bool stalled) {
    if (until <= free_at_) return;
    const Time begin = when_free(chip_.now());
    free_at_ = until;
    if (begin < until) chip_.probes.stage_occupied.emit({block_, stalled, begin, until});
  }

  Block block_;
  Time free_at_{};
};

}  // namespace hcasim::hca
