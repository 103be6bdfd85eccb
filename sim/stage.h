#pragma once

#include <cstdint>

#include "sim/time.h"

namespace hcasim::sim {

class Scheduler;

// Something that acts on edges of a clock. Stages due at the same instant act in the order in
// which they were constructed.
//
// tick() decides from state alone, and is harmless on any edge. next_wake() only lets the
// scheduler skip the edges on which tick() would do nothing. In every-cycle mode no edge is
// skipped, so a next_wake() that is late, or a missing wake(), shows as a different result.
class Stage {
 public:
  // A system in which only timers are pending has settled.
  enum class Role { work, timer };

  Stage(Scheduler& scheduler, Clock clock, Role role = Role::work);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage();

  // Call after changing anything that may bring next_wake() forward.
  void wake();

 protected:
  Scheduler& scheduler() const { return scheduler_; }

 private:
  friend class Agenda;
  friend class Scheduler;

  virtual void tick(Time now) = 0;
  // No tick before this time could do anything. `never` if the stage has nothing to do.
  virtual Time next_wake() const = 0;

  Scheduler& scheduler_;
  Clock clock_;
  Role role_;
  std::uint32_t rank_ = 0;  // among the living stages, in order of construction
};

}  // namespace hcasim::sim
