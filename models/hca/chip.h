#pragma once

#include <optional>
#include <utility>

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
  bool duplicate = false;             // for observers: see KeyRefused
  std::optional<KeyRefusal> refusal;  // why a key has made it fail
};

enum class Progress { done, stalled, refused };

// What every block of a card is wired to.
struct Chip {
  Time now() const { return simulation.now(); }
  std::int64_t cycle() const { return clock.cycle_at(now()); }
  // `cycles` after the first edge at or after `time`.
  Time after(Time time, Cycles cycles) const { return clock.align(time) + clock.duration(cycles); }

  const Traits& traits() const { return formats.traits(); }
  std::uint16_t pkey_at(std::size_t index) const { return index < pkeys.size() ? pkeys[index] : 0; }

  // Returns when the bytes are on chip.
  Time read_table(Extent from, const sim::BufferRef& into) const {
    host::Memory* memory = traits().table_memory;
    if (memory == nullptr) return pcie.read(from.address, into, 0, from.length);
    memory->read(from.address, into->bytes().first(from.length));
    return after(now(), config.table_memory);
  }
  void write_table(Extent to, sim::BufferRef from, std::uint32_t offset = 0) const {
    if (host::Memory* memory = traits().table_memory) {
      memory->write(to.address, from->bytes().subspan(offset, to.length));
    } else {
      pcie.write(to.address, std::move(from), offset, to.length);
    }
  }

  void trace(const Turn& turn, sim::Step step, Time begin, Time end) const {
    if (turn.work == sim::WorkId::none || begin >= end) return;
    simulation.spans.emit(
        {turn.work, sim::activity_of(step), turn.leg, step, raw(lid), begin, end});
  }

  sim::Simulation& simulation;
  Config config;
  Clock clock;
  host::Pcie& pcie;
  const Formats& formats;
  Lid lid;
  Gid gid;
  PortState port_state = PortState::active;
  PkeyTable pkeys{default_pkey};
  Probes probes;
  Counters counters;
  bool link_up = true;
  bool failed = false;  // from a fatal error until a reset
};

}  // namespace hcasim::hca
