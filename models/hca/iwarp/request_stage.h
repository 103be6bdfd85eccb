#pragma once

#include "models/hca/iwarp/stack.h"
#include "models/hca/stages/send_stage.h"

namespace hcasim::hca::iwarp {

// Cuts Sends and Writes into FPDUs, and builds Read Requests. It starts a segment's DMA reads and
// moves on: the segment waits for its payload in the FIFO.
class RequestStage final : public SendStage {
 public:
  explicit RequestStage(Stack& stack);

 private:
  bool has_room_for_packet() const override { return stack_.requests.has_room(); }
  bool can_start(const QueuePair& qp, const SendRequest& request) const override;
  void on_start(QueuePair& qp, SendRequest& request) override;
  Step build_packet(Turn& turn, QueuePair& qp, SendRequest& request) override;

  void await_answer(Connection& connection, const SendRequest& request);

  Stack& stack_;
};

}  // namespace hcasim::hca::iwarp
