#pragma once

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "fabric/ib/headers.h"
#include "fabric/network.h"
#include "sim/simulation.h"
#include "sim/stage.h"

namespace hcasim::fabric {

// Round numbers: SDR moves a byte in 1 ns.
inline Config test_fabric(Topology topology) {
  return {.link = LinkKind::sdr,
          .topology = topology,
          .cable_delay = std::chrono::nanoseconds{10},
          .switch_latency = std::chrono::nanoseconds{200},
          .port_buffer_bytes = 16 * KiB};
}

struct Arrival {
  bool operator==(const Arrival&) const = default;

  Time time;
  Lid from;
  std::uint32_t psn;
  bool corrupt;
};

// A card that only sends what it is given and notes what arrives, on a 1 GHz clock.
class Endpoint final : public sim::Stage {
 public:
  Endpoint(sim::Scheduler& scheduler, Port& port)
      : Stage{scheduler, Clock::from_megahertz(1000)}, port_{port} {
    port.attach(*this, *this);
  }

  void queue(Packet packet) {
    outbox_.push_back(std::move(packet));
    wake();
  }
  void stall_until(Time time) { stalled_until_ = time; }

  std::vector<Time> departures;
  std::vector<Arrival> arrivals;

 private:
  Time send_at() const { return outbox_.empty() ? never : port_.can_send_at(outbox_.front()); }
  Time receive_at() const { return std::max(port_.arrival(), stalled_until_); }
  Time next_wake() const override { return std::min(send_at(), receive_at()); }

  void tick(Time now) override {
    if (send_at() <= now) {
      departures.push_back(now);
      port_.send(std::move(outbox_.front()));
      outbox_.pop_front();
    }
    if (receive_at() <= now) {
      const ib::Headers headers = ib::decode(port_.front()).value();
      arrivals.push_back({now, headers.source, headers.psn, port_.front().corrupt});
      port_.pop();
    }
  }

  Port& port_;
  std::deque<Packet> outbox_;
  Time stalled_until_{};
};

struct Bench {
  Bench(Topology topology, std::size_t node_count, std::uint64_t seed = 1,
        sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles)
      : simulation{mode}, network{simulation, test_fabric(topology), node_count, seed} {
    for (std::size_t node = 0; node < node_count; ++node) {
      nodes.emplace_back(simulation.scheduler, network.port(node));
    }
  }

  // Packets are numbered from 1. A plain send is 28 bytes longer on the wire than its payload.
  Packet make(std::size_t from, std::size_t to, std::uint32_t size, ib::Headers headers = {}) {
    headers.source = lid_of_node(from);
    headers.destination = lid_of_node(to);
    headers.psn = ++packets_made;
    return ib::encode(headers, size == 0 ? nullptr : simulation.buffers.take(), size);
  }

  void send(std::size_t from, std::size_t to, std::uint32_t size, int count = 1) {
    for (int index = 0; index < count; ++index) nodes[from].queue(make(from, to, size));
  }

  void run() { simulation.scheduler.settle(); }

  std::vector<std::uint32_t> numbers_at(std::size_t node) const {
    std::vector<std::uint32_t> numbers;
    for (const Arrival& arrival : nodes[node].arrivals) numbers.push_back(arrival.psn);
    return numbers;
  }

  sim::Simulation simulation;
  Network network;
  std::deque<Endpoint> nodes;
  std::uint32_t packets_made = 0;
};

}  // namespace hcasim::fabric
