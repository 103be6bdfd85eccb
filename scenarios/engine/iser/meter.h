#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/engine/iser/critical_path.h"
#include "scenarios/engine/iser/key_exposure.h"
#include "scenarios/engine/iser/ladder.h"
#include "scenarios/engine/results.h"
#include "sim/statistics.h"

namespace hcasim::scenarios::iser {

// How the target, or the initiator's own card, reached an I/O's data.
enum class Mapping : std::uint8_t {
  advertised,    // registered, and the key given to the target
  unadvertised,  // registered, though all of it was immediate data
  immediate,     // all immediate data, and not registered
  global_key,    // under the key that reaches all of memory
};

struct FinishedIo {
  std::uint32_t initiator;
  Time submitted;
  Time completed;
  Parts parts;
  std::uint32_t bytes;
  Mapping mapping;
  std::optional<hca::Key> key;  // with remote rights
};

// Turns the I/Os of all initiators into metrics. It ignores those that finish before start().
class Meter {
 public:
  // Initiators are numbered in the order of these calls. The probe is that of the initiator's card.
  void add_initiator(sim::Probe<hca::KeyChanged>& changes) { exposures_.emplace_back(changes); }

  void start(Time now) { started_ = now; }
  // Where to record the path of the I/O that is about to be added, or null.
  Path* place_for_path(Time latency) {
    return started_ == never ? nullptr : paths_.place_for(latency);
  }
  void add(const FinishedIo& io);
  void add_cpu_time(Time busy) { cpu_time_ += busy; }

  const sim::Distribution& latencies() const { return latency_; }
  std::uint64_t ios() const { return latency_.count(); }
  std::uint64_t ios(Mapping mapping) const { return mappings_[raw(mapping)]; }

  static std::vector<std::string> metric_names();
  // These three need at least one I/O.
  Metrics metrics(Time end_of_run) const;
  Metrics breakdown_us() const;
  const Path& median_path() const { return paths_.nearest(latency_.percentile_us(50)); }

 private:
  std::deque<KeyExposure> exposures_;  // by initiator
  sim::Distribution latency_;
  PathSamples paths_;
  std::array<long double, raw(Part::target) + 1> parts_ps_{};
  std::array<std::uint64_t, raw(Mapping::global_key) + 1> mappings_{};
  std::uint64_t bytes_ = 0;
  Time started_ = never;
  Time last_completed_{};
  Time cpu_time_{};
};

}  // namespace hcasim::scenarios::iser
