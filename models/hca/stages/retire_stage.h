#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Takes requests off a send queue in the order of posting, and reports those that asked for it
// or failed. The first failure puts the QP into an error state, in which the rest are flushed.
class RetireStage final : public PipelineStage {
 public:
  explicit RetireStage(Core& core);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  void retire(QueuePair& qp, Time now);
  void report(QueuePair& qp, const SendRequest& request, Status status, Time now);
  void report_flush_again(QueuePair& qp, Time now);
  void report_drained(QueuePair& qp, Time now);
};

}  // namespace hcasim::hca
