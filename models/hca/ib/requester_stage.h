#pragma once

#include "models/hca/stages/send_stage.h"

namespace hcasim::hca::ib {

// Numbers and builds request packets. It starts a packet's DMA reads and moves on: the packet
// waits for its payload in the FIFO.
class RequesterStage final : public SendStage {
 public:
  explicit RequesterStage(Core& core);

 private:
  bool has_room_for_packet() const override { return !pipeline_.requests.full(); }
  bool can_start(const QueuePair& qp, const SendRequest& request) const override;
  void on_start(QueuePair& qp, SendRequest& request) override;
  Step build_packet(Turn& turn, QueuePair& qp, SendRequest& request) override;

  Progress read_payload(Turn& turn, QueuePair& qp, const SendRequest& request, Psn psn);
};

}  // namespace hcasim::hca::ib
