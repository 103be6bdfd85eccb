#pragma once

#include "sim/buffer.h"
#include "sim/kernel.h"
#include "sim/probe.h"
#include "sim/scheduler.h"
#include "sim/span.h"

namespace hcasim::sim {

// What every model of one run shares. It must outlive them all.
struct Simulation {
  explicit Simulation(Scheduler::Mode mode = Scheduler::Mode::skip_idle_cycles) : scheduler{mode} {}

  Time now() const { return scheduler.now(); }

  Kernel kernel;
  BufferPool buffers;
  Scheduler scheduler;
  Probe<Span> spans;
};

}  // namespace hcasim::sim
