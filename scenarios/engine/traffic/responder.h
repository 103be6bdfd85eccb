#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/scenario_traffic.h"
#include "scenarios/engine/traffic/payload.h"
#include "sim/random.h"

namespace hcasim::scenarios {
class Node;
class System;
}  // namespace hcasim::scenarios

namespace hcasim::scenarios::traffic {

// A node to which requests go: its regions, and the record of what they should hold.
// Each region has its own key and translations, but many regions share their memory.
class Responder {
 public:
  // The room for one message in that memory.
  enum class Slot : std::uint32_t {};
  struct Place {
    verbs::RemoteAddress remote;
    Slot slot{};
  };

  Responder(System& system, NodeIndex node, const TrafficSettings& settings);

  Node& node() const { return node_; }
  verbs::Context& context() const { return context_; }
  // For QPs that complete nothing.
  verbs::Cq& idle_cq() const { return idle_cq_; }

  // Draws the region and offset of a write, read or atomic, which must then be carried out.
  Place draw_place(sim::Random& random);
  // What a read finds there, or a write is to leave.
  Content content_of(Slot slot) const;
  std::uint32_t source_for(Slot slot) const { return raw(slot) % sources_; }
  void count_atomic(Slot slot, std::uint64_t returned);

  // Once all requests have been carried out. Throws Failure.
  void verify() const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t sum_returned = 0;
  };

  void register_regions();
  std::uint64_t offset_of(Slot slot) const;
  void verify_write(Slot slot) const;
  void verify_atomics(Slot slot) const;

  NodeIndex index_;
  Node& node_;
  const TrafficSettings& settings_;
  verbs::Context& context_;
  verbs::Cq& idle_cq_;
  std::uint32_t sources_;
  std::uint64_t stride_;
  std::uint64_t slots_per_buffer_;
  std::uint64_t buffer_pitch_;
  std::uint64_t buffers_;  // region n lies over buffer n % buffers_
  host::VirtualAddress memory_{};
  std::vector<verbs::Key> keys_;
  std::vector<bool> used_;  // by slot
  std::unordered_map<Slot, Tally> atomics_;
};

}  // namespace hcasim::scenarios::traffic
