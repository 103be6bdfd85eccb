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
// leads there. It never polls, and the stage is only its timer.
class Manager final : private sim::Stage {
 public:
  // Linux brings its link up before it can answer, and logs an error for an SMP that comes between.
  static constexpr Time start_delay = std::chrono::milliseconds{100};
  // It waits twice as long after each try.
  static constexpr Time first_timeout = std::chrono::milliseconds{100};
  static constexpr std::uint32_t max_tries = 10;
  // After this many, it gives up on a port that answers but will not become active.
  static constexpr std::uint32_t max_requests = 32;

  // Attaches to the network, whose links must not come up once the manager is gone.
  Manager(sim::Simulation& simulation, fabric::Network& network);

  Lid lid() const { return endpoint_.lid(); }

 private:
  struct Job {
    Activation activation;
    Mad request;  // that awaits its response
    Time next_try{};
    std::uint32_t requests = 0;
    std::uint32_t tries = 0;  // of this request
  };

  void tick(Time now) override;
  Time next_wake() const override;

  void on_link_up(Lid port);
  void receive(const Peer& from, const Mad& mad);
  void on_response(const Mad& response);
  void prepare(Job& job, const Mad& request);
  void transmit(Lid port, Job& job);

  Endpoint endpoint_;
  Node own_node_;
  Administrator administrator_;
  std::map<Lid, Job> jobs_;
  std::uint64_t transactions_ = 0;
};

}  // namespace hcasim::subnet
