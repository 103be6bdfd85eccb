#pragma once

#include "fabric/port.h"
#include "models/hca/iwarp/stack.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::iwarp {

// Puts segments on the link. Those for the card's own address go back to its receive stage.
class TransmitStage final : public PipelineStage {
 public:
  TransmitStage(Stack& stack, fabric::Port& port);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  Time due_at(const sim::Fifo<Outgoing>& fifo) const;
  void serve(Outgoing& outgoing);
  void send(fabric::Packet packet, Qpn qpn, bool retransmission);

  Stack& stack_;
  fabric::Port& port_;
};

}  // namespace hcasim::hca::iwarp
