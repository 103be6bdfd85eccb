#pragma once

#include "sim/time.h"

namespace hcasim::sim {
class Scheduler;
}

// Lets a watchdog see that a simulation is alive, at no cost to it.
namespace hcasim::scenarios {

// Null once the scheduler goes.
void expose_clock(const sim::Scheduler* scheduler);

// The time of the system that this process simulates, or `never`. A signal handler may call it.
Time glance_at_clock();

}  // namespace hcasim::scenarios
