#pragma once

#include <optional>

#include "fabric/config.h"
#include "fabric/link.h"
#include "fabric/packet.h"
#include "sim/probe.h"
#include "sim/simulation.h"
#include "sim/stage.h"

namespace hcasim::fabric {

class FaultInjector;

// A card has begun to send a packet.
struct PacketSent {
  Time time;
  Lid from;
  const Packet& packet;
  std::optional<Mishap> mishap;  // what a fault is about to do to it
};

// A port awaits its subnet manager, which on a real fabric learns that from the switch's trap.
struct LinkUp {
  Lid lid;
};

// A card's view of the fabric.
class Port final : private Link::Receiver {
 public:
  Port(sim::Simulation& simulation, const Config& config, Lid lid, FaultInjector& faults,
       const sim::Probe<PacketSent>& sent, const sim::Probe<LinkUp>& link_up);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  Lid lid() const { return lid_; }
  LinkKind link_kind() const { return link_kind_; }
  // See Config::managed.
  bool is_managed() const { return managed_; }
  void announce_link_up() const { link_up_.emit({lid_}); }

  // The stages to wake when can_send_at() or arrival() comes forward.
  void attach(sim::Stage& sender, sim::Stage& receiver);

  // When the link is free and has credits for the packet, which may be in the past. It is `never`
  // while those credits have yet to start back.
  Time can_send_at(const Packet& packet) const { return outgoing_->can_send_at(packet); }
  // Starts now, which must not be before can_send_at(). Returns when the last bit has left.
  Time send(Packet packet);

  // When the first packet has fully arrived, or `never`.
  Time arrival() const { return incoming_.empty() ? never : incoming_.front().due; }
  const Packet& front() const { return incoming_.front().packet; }
  // Frees the first packet's room, and returns its credits.
  void pop() { incoming_.pop(simulation_.now()); }

  // For cabling. With `only_peer`, packets for any other node are dropped.
  Link& incoming() { return incoming_; }
  void connect(Link& outgoing, std::optional<Lid> only_peer = std::nullopt);

 private:
  bool can_reach(Lid destination) const;
  void on_first_packet() override;

  sim::Simulation& simulation_;
  Lid lid_;
  LinkKind link_kind_;
  bool managed_;
  FaultInjector& faults_;
  const sim::Probe<PacketSent>& sent_;
  const sim::Probe<LinkUp>& link_up_;
  Link incoming_;
  Link* outgoing_ = nullptr;
  std::optional<Lid> only_peer_;
  sim::Stage* receiver_ = nullptr;
};

}  // namespace hcasim::fabric
