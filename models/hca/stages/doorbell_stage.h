#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Decodes send doorbells. A WQE that comes with its doorbell goes straight into the send queue
// if it is the next one; otherwise it counts as a plain doorbell, since the ring holds it too.
class DoorbellStage final : public PipelineStage {
 public:
  explicit DoorbellStage(Core& core);

  void accept(PendingDoorbell pending);
  // Credits count at once.
  void accept(const ReceiveDoorbell& doorbell);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  void decode(const PendingDoorbell& pending);
  void add_chain(QueuePair& qp, const SendDoorbell& doorbell);
  bool is_chained() const { return chip_.traits().send_layout == SendLayout::chains; }
  bool take_wqe(QueuePair& qp, const PendingDoorbell& pending);
};

// Tells observers how the doorbell of a request reached the card.
void trace_doorbell(const Chip& chip, const Turn& turn, const DoorbellTimes& times);

}  // namespace hcasim::hca
