#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Flushes the receives of QPs in the error state. Where receives have no doorbell, a queue that is
// found empty is looked at again on a timer, for those that software posts later.
class FlushStage final : public PipelineStage {
 public:
  explicit FlushStage(Core& core);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  void leave_srq(QueuePair& qp, Time now);
  void look_again_later(QueuePair& qp, Time now);
};

}  // namespace hcasim::hca
