#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "scenarios/engine/software.h"
#include "sim/scheduler.h"

namespace hcasim::hca {
class Engine;
}

namespace hcasim::scenarios {

enum class Progress { going, stalled, out_of_time };

// Advances a simulation, and tells a stalled one from a slow one.
//
// A run has stalled when all software is blocked and no card can get any further. An empty agenda
// is not the test, since a card may retry for ever against a receiver that is not ready. Nor is
// the time that has passed, since a retry that will succeed may be hours away.
class StallWatch {
 public:
  StallWatch(sim::Scheduler& scheduler, const Software& software, std::vector<hca::Engine*> cards);

  // Runs to the next moment at which it is worth looking, never past the limit, and looks.
  // The limit may move meanwhile. Endless retries are given until `last_link_failure`, which may
  // yet end them.
  Progress advance(const std::function<Time()>& current_limit, Time last_link_failure);

 private:
  // True if software has run since the last call.
  bool note_software();
  bool is_hopeless(Time last_link_failure) const;

  sim::Scheduler& scheduler_;
  const Software& software_;
  std::vector<hca::Engine*> cards_;
  std::shared_ptr<bool> retransmitted_;  // since the last look; shared with the cards' probes
  Time idle_since_{};                    // the first look after software last ran
  bool was_hopeless_ = false;
};

}  // namespace hcasim::scenarios
