#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::ib {

// Works through the send queues, a packet or a key operation from each QP in turn. It starts a
// packet's DMA reads and moves on: the packet waits for its payload in the FIFO.
class RequesterStage final : public PipelineStage {
 public:
  explicit RequesterStage(Core& core);

 private:
  enum class Step { advanced, stalled, blocked };

  void tick(Time now) override;
  Time next_wake() const override;
  bool has_room() const;

  Step serve(QueuePair& qp);
  bool may_start(QueuePair& qp, const SendRequest& request, const Turn& turn);
  void start(QueuePair& qp, SendRequest& request, const Turn& turn);
  Step build_packet(Turn& turn, QueuePair& qp, SendRequest& request);
  Progress gather(Turn& turn, QueuePair& qp, const SendRequest& request, Psn psn);
};

}  // namespace hcasim::hca::ib
