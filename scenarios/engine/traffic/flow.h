#pragma once

#include <cstdint>

#include "driver_shim/verbs/qp.h"
#include "scenarios/engine/traffic/responder.h"
#include "sim/queue.h"

namespace hcasim::scenarios::traffic {

class Requester;

// Any but the CM's.
inline constexpr std::uint32_t datagram_qkey = 0x1111'1111;

constexpr verbs::Service service_of(TrafficTransport transport) {
  if (transport == TrafficTransport::rc) return verbs::Service::rc;
  return transport == TrafficTransport::uc ? verbs::Service::uc : verbs::Service::ud;
}

// The requests from one QP to its peer.
struct Flow {
  struct Request {
    Time posted_at;
    Responder::Slot slot;
    std::uint32_t sink;  // which of the requester's buffers takes what a read or atomic returns
    bool signaled;
  };

  Requester& requester;
  Responder& responder;
  verbs::Qp& qp;
  verbs::Qpn peer{};
  std::uint32_t number = 0;   // among its requester's
  std::uint32_t credits = 0;  // the receives that the peer has posted and no send has claimed
  bool is_ready = false;      // it is in its requester's queue of flows that have room
  std::uint64_t posted = 0;
  sim::Queue<Request> in_flight;
};

}  // namespace hcasim::scenarios::traffic
