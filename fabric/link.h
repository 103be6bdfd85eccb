#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "fabric/config.h"
#include "fabric/packet.h"
#include "sim/queue.h"
#include "sim/simulation.h"
#include "sim/stage.h"

namespace hcasim::fabric {

// A packet on a link, or in the input buffer at its far end.
struct Transit {
  Packet packet;
  Time due;  // when the far end may act on it
  std::uint32_t credits;
};

// One direction of a cable, with the input buffer at its far end and the credits for that buffer.
// It needs no events of its own: packets and credits carry the times at which they arrive.
class Link {
 public:
  class Receiver {
   public:
    virtual ~Receiver() = default;
    // A packet is on its way to a buffer that was empty.
    virtual void on_first_packet() = 0;
  };

  // A card waits for a packet's last byte. A switch cuts through, a fixed time after the first.
  enum class FarEnd { card, switch_input };

  Link(sim::Simulation& simulation, const Config& config, FarEnd far_end, Receiver& receiver);

  // From first bit to last.
  Time time_for(const Packet& packet) const;

  // The sending end.
  void add_sender(sim::Stage& sender) { senders_.push_back(&sender); }
  Time can_send_at(const Packet& packet) const;
  // Both start now, and return when the last bit has left. A lost packet only takes up time.
  Time send(Packet&& packet);
  Time lose(const Packet& packet);

  // The receiving end.
  bool empty() const { return buffer_.empty(); }
  Transit& front() { return buffer_.front(); }
  const Transit& front() const { return buffer_.front(); }
  // The packet's credits start back at `vacated`, which is never before that of the last call.
  void pop(Time vacated);

 private:
  struct CreditReturn {
    Time arrival;
    std::uint32_t credits;
  };

  void collect_credits(Time now);

  sim::Simulation& simulation_;
  Rate rate_;
  Time cable_delay_;
  Time switch_latency_;
  FarEnd far_end_;
  Receiver& receiver_;
  boost::container::small_vector<sim::Stage*, 1> senders_;

  Time free_at_{};
  std::uint32_t credits_;
  std::uint32_t credits_returning_ = 0;
  sim::Queue<CreditReturn> returns_;
  sim::Queue<Transit> buffer_;
};

}  // namespace hcasim::fabric
