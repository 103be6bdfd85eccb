#include "fabric/link.h"

#include <algorithm>
#include <utility>

#include "fabric/framing.h"
#include "sim/invariant.h"

namespace hcasim::fabric {

Link::Link(sim::Simulation& simulation, const Config& config, FarEnd far_end, Receiver& receiver)
    : simulation_{simulation},
      rate_{data_rate(config.link)},
      cable_delay_{config.cable_delay},
      switch_latency_{config.switch_latency},
      far_end_{far_end},
      receiver_{receiver},
      credits_{config.port_buffer_bytes / ib::credit_size} {
  invariant(credits_ >= ib::max_packet_credits, "a port's buffer holds the largest packet");
}

Time Link::can_send_at(const Packet& packet) const {
  const std::uint32_t needed = framing::credits_for(packet);
  std::uint32_t credits = credits_;
  if (credits >= needed) return free_at_;
  for (const CreditReturn& returning : returns_) {
    credits += returning.credits;
    if (credits >= needed) return std::max(free_at_, returning.arrival);
  }
  return never;
}

Time Link::time_for(const Packet& packet) const {
  return rate_.time_for(framing::wire_size(packet));
}

Time Link::lose(const Packet& packet) {
  invariant(free_at_ <= simulation_.now(), "a sender waits until the link is free");
  free_at_ = simulation_.now() + time_for(packet);
  return free_at_;
}

Time Link::send(Packet&& packet) {
  const Time now = simulation_.now();
  const std::uint32_t needed = framing::credits_for(packet);
  collect_credits(now);
  invariant(free_at_ <= now && needed <= credits_, "a sender waits for the link and for credits");
  credits_ -= needed;
  free_at_ = now + time_for(packet);

  // Serialisation thus counts once, on the last hop, and a wait in a switch lies between spans.
  const Time due = (far_end_ == FarEnd::card ? free_at_ : now + switch_latency_) + cable_delay_;
  if (packet.work != sim::WorkId::none) {
    const sim::Step hop =
        far_end_ == FarEnd::card ? sim::Step::hop_to_card : sim::Step::hop_to_switch;
    simulation_.spans.emit({packet.work, sim::Activity::wire, packet.leg, hop,
                            raw(framing::source_of(packet)), now, due});
  }

  buffer_.push({std::move(packet), due, needed});
  if (buffer_.size() == 1) receiver_.on_first_packet();
  return free_at_;
}

void Link::pop(Time vacated) {
  // Otherwise every sender already knows when it can go.
  const bool may_be_starved = credits_ + credits_returning_ < ib::max_packet_credits;
  const std::uint32_t credits = buffer_.front().credits;
  buffer_.pop();
  returns_.push({vacated + cable_delay_, credits});
  credits_returning_ += credits;
  if (!may_be_starved) return;
  for (sim::Stage* sender : senders_) sender->wake();
}

void Link::collect_credits(Time now) {
  while (!returns_.empty() && returns_.front().arrival <= now) {
    credits_ += returns_.front().credits;
    credits_returning_ -= returns_.front().credits;
    returns_.pop();
  }
}

}  // namespace hcasim::fabric
