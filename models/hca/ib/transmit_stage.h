#pragma once

#include "fabric/port.h"
#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca::ib {

// Puts requests and replies on the link, taking turns when both wait. Packets for the card's own
// LID go back to its receive stage, and multicast packets go both ways.
class TransmitStage final : public PipelineStage {
 public:
  TransmitStage(Core& core, fabric::Port& port);

 private:
  // The gap after the last request, or the last reply. Another QP's packet need not wait for it.
  struct Gap {
    Time end_for(Qpn next) const { return next == qpn ? end : Time{0}; }

    Qpn qpn{};
    Time end{};
  };

  void tick(Time now) override;
  Time next_wake() const override;

  Time can_send_at(const fabric::Packet& packet) const;
  Time request_due_at() const;
  Time reply_due_at() const;

  void send_request();
  void send_reply();
  void send(fabric::Packet packet, Qpn qpn, bool retransmission);
  Gap gap_after(Qpn qpn, Cycles cycles) const;
  void on_request_sent(QueuePair& qp, const OutgoingRequest& sent);

  fabric::Port& port_;
  bool replies_first_ = true;
  Time port_free_at_{};
  Gap request_gap_;
  Gap reply_gap_;
};

}  // namespace hcasim::hca::ib
