#pragma once

// Each thread's place in simulated time. The program's own code takes none: only verbs, clock
// reads and waits move it. Without --timed these do nothing, unless they say otherwise.

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::preload {

using protocol::Picoseconds;

inline constexpr Picoseconds nanosecond = 1000;
inline constexpr Picoseconds microsecond = 1000 * nanosecond;
inline constexpr Picoseconds millisecond = 1000 * microsecond;
inline constexpr Picoseconds second = 1000 * millisecond;

// A process joins when it first opens a device, so the shells and tools around it keep real time.
void join_simulated_time();
bool is_timed();

// Whether the cycle counter is simulated as well, and spins are looked for. Both need signals.
bool traps_clocks();

// Sets up the calling thread's traps, if that has not been done.
void enlist_thread();

Picoseconds thread_time();
void reach(Picoseconds time);
void spend(Picoseconds duration);

// Lets the simulator reach the thread's time, so that memory is as it should be by now.
void catch_up();

// The time for a clock read. The longer a thread has done nothing else, the further it may run
// ahead of the others, or calibrating a clock would take a round trip for each read.
Picoseconds read_time();

void sleep_until(Picoseconds time);

// Waits until the card writes to the process, or for a while that grows as long as it does not.
void wait_for_card(Picoseconds deadline = protocol::never);

// `source` is what was polled. Untimed, this leaves the processor to the simulator and to peers.
void pause_after_empty_poll(const void* source = nullptr);

// The thread has posted or found something, so its next wait starts afresh.
void note_progress();

}  // namespace hcasim::hosting::preload
