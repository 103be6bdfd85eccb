#pragma once

#include <optional>

#include "fabric/port.h"
#include "models/hca/iwarp/segments.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::iwarp {

// Takes whole frames from the port, and passes them up the stack. A frame keeps its place in the
// port's buffer until it is placed, and so are any segments that were waiting for it.
class ReceiveStage final : public PipelineStage {
 public:
  ReceiveStage(Stack& stack, Negotiation& negotiation, fabric::Port& port);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  Time first_arrival() const;
  void begin(Time now);
  void end();

  Segments segments_;
  fabric::Port& port_;
  bool from_loopback_ = false;
  std::optional<Arrival> arrival_;
};

}  // namespace hcasim::hca::iwarp
