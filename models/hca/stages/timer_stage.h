#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Acts on the QPs' timers as they expire.
class TimerStage final : public PipelineStage {
 public:
  explicit TimerStage(Core& core);

 private:
  void tick(Time now) override;
  Time next_wake() const override;
};

}  // namespace hcasim::hca
