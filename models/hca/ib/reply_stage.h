#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::ib {

// Builds what responders owe, a packet from each QP in turn: ACKs, NAKs and responses.
class ReplyStage final : public PipelineStage {
 public:
  explicit ReplyStage(Core& core);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  // False if stalled.
  bool serve(Turn& turn, QueuePair& qp);
  Progress gather(Turn& turn, const QueuePair& qp, Reply& reply);
  void refuse_read(QueuePair& qp);
  void build_packet(const Turn& turn, QueuePair& qp);
};

}  // namespace hcasim::hca::ib
