#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/subnet/activation.h"
#include "driver_shim/subnet/administrator.h"
#include "driver_shim/subnet/endpoint.h"
#include "fabric/network.h"

namespace hcasim::subnet {

// A subnet manager and its administrator, on the last port of a network.
//
// The switches' routes are fixed, so it has nothing to discover: it gives each port the LID that
// leads there. It never polls, and the stage is only its timer for unanswered requests.
class Manager final : private sim::Stage {
 public:
  // It waits twice as long after each timeout.
  static constexpr Time first_timeout = std::chrono::milliseconds{4};
  static constexpr std::uint32_t max_timeouts = 14;
  // Then it gives up on a port that answers, but will not become active.
  static constexpr std::uint32_t max_requests = 32;

  // Attaches to the network, whose links must not come up once the manager is gone.
  Manager(sim::Simulation& simulation, fabric::Network& network);

  Lid lid() const { return endpoint_.lid(); }

 private:
  struct Job {
    Activation activation;
    Mad request;  // that awaits its response
    Time deadline{};
    std::uint32_t requests = 0;
    std::uint32_t timeouts = 0;
  };

  void tick(Time now) override;
  Time next_wake() const override;

  void on_link_up(Lid port);
  void receive(const Peer& from, const Mad& mad);
  void on_response(const Mad& response);
  void ask(Lid port, Job& job, const Mad& request);
  void transmit(Lid port, Job& job);

  Endpoint endpoint_;
  Node own_node_;
  Administrator administrator_;
  std::map<Lid, Job> jobs_;
  std::uint64_t transactions_ = 0;
};

}  // namespace hcasim::subnet
