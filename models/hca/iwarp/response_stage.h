#pragma once

#include "models/hca/iwarp/stack.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::iwarp {

// Builds Read Responses, a segment from each QP in turn.
class ResponseStage final : public PipelineStage {
 public:
  explicit ResponseStage(Stack& stack);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  // Null unless the QP can build a segment now.
  Connection* ready_connection(const QueuePair& qp);
  Progress read_payload(Turn& turn, Connection& connection);
  void build_segment(const Turn& turn, Connection& connection);

  Stack& stack_;
};

}  // namespace hcasim::hca::iwarp
