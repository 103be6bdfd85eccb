#pragma once

#include <optional>

#include "fabric/port.h"
#include "models/hca/ib/arrival.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::ib {

// Takes whole packets from the port, finds each one's QP, and gives it to the responder or the
// completer. A packet keeps its place, and so its link credits, until they are done with it.
// A multicast packet takes a turn for each QP of its group.
class ReceiveStage final : public PipelineStage {
 public:
  ReceiveStage(Core& core, fabric::Port& port);

 private:
  void tick(Time now) override;
  Time next_wake() const override;

  Time first_arrival() const;
  // When the first packet has been checked, and copied out of the port's buffer.
  Time due_at() const;
  const fabric::Packet& packet() const;
  void begin(Time now);
  void end(Time now);
  void count(const fabric::Packet& packet);
  void find_addressees(const wire::Headers& headers);
  void find_subnet_management_qp(const wire::Headers& headers);
  QueuePair* welcoming(Qpn qpn, Arrival& arrival);
  // False if stalled.
  bool deliver(Turn& turn, QueuePair& qp, Arrival& arrival);

  fabric::Port& port_;
  bool working_ = false;
  bool from_loopback_ = false;
  std::optional<Arrival> arrival_;  // nothing for a packet that cannot be read
  sim::Queue<Qpn> addressees_;      // that have yet to get it
};

}  // namespace hcasim::hca::ib
