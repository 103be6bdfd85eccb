#pragma once

#include "models/hca/config.h"
#include "models/hca/counters.h"
#include "models/hca/events.h"
#include "models/hca/formats.h"
#include "models/host/pcie.h"
#include "sim/simulation.h"

namespace hcasim::hca {

// One stage's attempt at one item. Whatever finds that it must wait, as for a cache line, says
// until when, and the stage makes the whole attempt again then. So an attempt changes nothing
// that it could not repeat until it is sure to succeed.
struct Turn {
  Time now;
  sim::WorkId work = sim::WorkId::none;
  sim::Leg leg = sim::Leg::execution;
  Time retry_at{};
  bool duplicate = false;  // for observers: see KeyRefused
};

enum class Progress { done, stalled, refused };

// What every block of a card is wired to.
struct Chip {
  Time now() const { return simulation.now(); }
  std::int64_t cycle() const { return clock.cycle_at(now()); }
  // `cycles` after the first edge at or after `time`.
  Time after(Time time, Cycles cycles) const { return clock.align(time) + clock.duration(cycles); }

  void trace(const Turn& turn, sim::Activity activity, Time begin, Time end) const {
    if (turn.work == sim::WorkId::none || begin >= end) return;
    simulation.spans.emit({turn.work, activity, turn.leg, begin, end});
  }

  sim::Simulation& simulation;
  Config config;
  Clock clock;
  host::Pcie& pcie;
  const Formats& formats;
  Lid lid;
  Gid gid;
  Probes probes;
  Counters counters;
  bool link_up = true;
};

}  // namespace hcasim::hca
