#pragma once

// The program's clocks in timed mode. Each goes on from the value it had when the process joined.

#include <ctime>

#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {

void start_clocks(Picoseconds now);

bool is_simulated(clockid_t clock);
timespec real_clock(clockid_t clock);

// Both stop at a length far beyond any run, so that sums of them cannot overflow.
Picoseconds duration_of(const timespec& duration);
Picoseconds time_until(clockid_t clock, const timespec& reading);

timespec later_by(timespec reading, Picoseconds duration);

// Whether `rdtsc` faults in the calling thread.
void trap_cycle_counter(bool trapped);
std::uint64_t read_cycle_counter();

// Benchmarks take the counter's rate from /proc/cpuinfo. If `path` is that file and the counter is
// simulated, returns a descriptor of a copy that gives the simulated rate. Otherwise -1.
int open_simulated_cpuinfo(const char* path);

}  // namespace hcasim::hosting::preload
