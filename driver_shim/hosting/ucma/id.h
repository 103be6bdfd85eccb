#pragma once

#include <cstdint>
#include <memory>

#include "driver_shim/hosting/ucma/transport.h"

namespace hcasim::hosting::ucma {

class EventQueue;

// The kernel's side of an rdma_cm_id, which is to RDMA what a socket is to TCP.
struct Id {
  enum class State {
    idle,
    bound,
    listening,
    resolving_address,
    address_resolved,
    resolving_route,
    route_resolved,
    connecting,  // and all that follows
  };

  std::uint32_t number = 0;
  std::uint64_t uid = 0;  // the program's name for it; a request has none until it is accepted
  EventQueue* queue = nullptr;  // of the file that owns it
  State state = State::idle;
  Terms terms;
  std::unique_ptr<Endpoint> endpoint;  // once it has a card

  bool reuses_address = false;
  bool own_family_only = false;  // an IPv6 listener takes IPv4 too, unless this is set
  std::uint32_t backlog = 0;     // how many more requests may wait to be read
  std::uint32_t events_read = 0;
};

// An ID's membership of a multicast group.
struct Join {
  std::uint32_t id = 0;
  std::uint64_t uid = 0;
  std::uint32_t events_read = 0;
};

}  // namespace hcasim::hosting::ucma
