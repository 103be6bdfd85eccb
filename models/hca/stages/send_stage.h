#pragma once

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Works through the send queues, a packet or a key operation from each QP in turn. It holds a
// request back for its fences, starts it, and sees to all that does not go on the wire. A
// transport derives from it to build the packets.
class SendStage : public PipelineStage {
 protected:
  enum class Step {
    advanced,
    stalled,  // call stall() first; the QP keeps its turn
    blocked,  // whatever ends the wait must call Core::resume_execution()
  };

  explicit SendStage(Core& core);

  // Whether there is room for a packet. Whatever makes room must wake the stage.
  virtual bool has_room_for_packet() const = 0;
  // Whether the transport can take on the request now. If not, the QP is blocked.
  virtual bool can_start(const QueuePair& qp, const SendRequest& request) const = 0;
  // Called once for every request, whether or not it is `on_wire`.
  virtual void on_start(QueuePair& qp, SendRequest& request) = 0;
  // Builds the request's next packet. After its last, this steps SendQueue::next. The transport
  // calls Core::finish() when the request is done, or submit_key_job() if it has a sink to
  // invalidate first.
  virtual Step build_packet(Turn& turn, QueuePair& qp, SendRequest& request) = 0;

 private:
  void tick(Time now) final;
  Time next_wake() const final;
  bool has_room() const;

  Step serve(QueuePair& qp);
  bool may_start(QueuePair& qp, const SendRequest& request, const Turn& turn);
  // False if stalled.
  bool read_address_vector(Turn& turn, QueuePair& qp, SendRequest& request);
  void start(QueuePair& qp, SendRequest& request, const Turn& turn);
};

}  // namespace hcasim::hca
