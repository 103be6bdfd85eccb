#include "fabric/port.h"

#include <utility>

#include "fabric/fault_injector.h"
#include "fabric/framing.h"

namespace hcasim::fabric {

Port::Port(sim::Simulation& simulation, const Config& config, Lid lid, FaultInjector& faults,
           const sim::Probe<PacketSent>& sent, const sim::Probe<LinkUp>& link_up)
    : simulation_{simulation},
      lid_{lid},
      link_kind_{config.link},
      managed_{config.managed},
      faults_{faults},
      sent_{sent},
      link_up_{link_up},
      incoming_{simulation, config, Link::FarEnd::card, *this} {}

void Port::connect(Link& outgoing, std::optional<Lid> only_peer) {
  outgoing_ = &outgoing;
  only_peer_ = only_peer;
}

void Port::attach(sim::Stage& sender, sim::Stage& receiver) {
  outgoing_->add_sender(sender);
  receiver_ = &receiver;
}

Time Port::send(Packet packet) {
  const std::optional<Strike> strike = faults_.judge(lid_, packet);
  sent_.emit(
      {simulation_.now(), lid_, packet, strike ? std::optional{strike->mishap} : std::nullopt});
  if (!can_reach(framing::destination_of(packet))) return outgoing_->lose(packet);
  if (strike) return faults_.inflict(*strike, lid_, *outgoing_, std::move(packet));
  return outgoing_->send(std::move(packet));
}

bool Port::can_reach(Lid destination) const {
  if (!only_peer_ || destination == permissive_lid) return true;
  return is_multicast(destination) ? *only_peer_ != lid_ : destination == *only_peer_;
}

void Port::on_first_packet() {
  if (receiver_ != nullptr) receiver_->wake();
}

}  // namespace hcasim::fabric
