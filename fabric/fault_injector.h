#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fabric/config.h"
#include "fabric/link.h"
#include "fabric/packet.h"
#include "sim/random.h"
#include "sim/simulation.h"

namespace hcasim::fabric {

// What is to happen to one packet.
struct Strike {
  Mishap mishap;
  Time delay{};
};

// Applies a scenario's faults to packets as they leave the cards.
class FaultInjector {
 public:
  FaultInjector(sim::Simulation& simulation, std::uint64_t seed);
  FaultInjector(const FaultInjector&) = delete;
  FaultInjector& operator=(const FaultInjector&) = delete;
  ~FaultInjector();

  void arm(std::span<const Fault> faults);
  std::uint64_t packets_matched(std::size_t fault) const { return faults_.at(fault).matches; }

  // Every fault counts the packet. If several strike it, a drop wins, or else the first.
  std::optional<Strike> judge(Lid from, const Packet& packet);
  // Takes the place of Link::send() for a packet that was struck.
  Time inflict(Strike strike, Lid from, Link& link, Packet&& packet);

 private:
  class Detour;

  struct Armed {
    Fault fault;
    sim::Random random;
    std::uint64_t matches = 0;
  };

  struct Candidate {
    bool matches(const PacketFilter& filter) const;

    Lid from;
    Lid to;
    std::optional<PacketKind> kind;
  };

  std::optional<Strike> apply(Armed& armed, const Candidate& candidate) const;
  Detour& detour(Lid from, Link& link);

  sim::Simulation& simulation_;
  std::uint64_t seed_;
  Time armed_at_{};
  std::vector<Armed> faults_;
  std::map<Lid, std::unique_ptr<Detour>> detours_;
};

}  // namespace hcasim::fabric
