#pragma once

#include <systemc>

#include "sim/scheduler.h"

namespace hcasim::embed {

// At any time resolution. The first rounds down, and the second up.
Time from_kernel(const sc_core::sc_time& time);
sc_core::sc_time to_kernel(Time time);
inline Time kernel_now() { return from_kernel(sc_core::sc_time_stamp()); }

// Keeps a detached scheduler in step with the user's kernel. It never runs ahead of it.
class Pacer {
 public:
  explicit Pacer(sim::Scheduler& scheduler) : scheduler_{scheduler} {}

  // One process calls advance() at the start, and whenever due() is notified.
  const sc_core::sc_event& due() const { return due_; }
  void advance();
  // Seen from another process: a stage has called wait(), and holds the simulation up.
  bool is_held() const { return advancing_; }

  // Before reading the clock or waking a stage from another process. It runs no stage.
  void catch_up();
  // After waking one.
  void poke() { due_.notify(sc_core::SC_ZERO_TIME); }

 private:
  sim::Scheduler& scheduler_;
  sc_core::sc_event due_;
  bool advancing_ = false;
};

}  // namespace hcasim::embed
