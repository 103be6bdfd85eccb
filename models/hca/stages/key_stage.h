#pragma once

#include <optional>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Hands a bind, fast registration or local invalidate, or a read-with-invalidate whose data is
// all placed, to the key stage, which must have room and will finish it.
// Its table entries and page list are asked for now, so that their reads overlap.
void submit_key_job(Core& core, QueuePair& qp, const SendRequest& request, Time ready);

// Takes the key operations of send queues through the key engine.
class KeyStage final : public PipelineStage {
 public:
  explicit KeyStage(Core& core);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  KeyOutcome execute(Turn& turn, const QueuePair& qp, const SendWqe& wqe, const KeyJob& job);

  // Of the first job, once the engine has accepted it.
  bool executed_ = false;
  std::optional<KeyRefusal> refusal_;
};

}  // namespace hcasim::hca
