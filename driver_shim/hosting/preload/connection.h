#pragma once

// Each thread's connection to the simulator, made when it is first needed.

#include <cstddef>
#include <ctime>
#include <span>

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::preload {

struct Answer {
  protocol::Reply reply;
  int descriptor = -1;  // Closes on exec.
};

// Sends a request, stamped with the thread's time, and copies the reply's payload to where it
// belongs. As in a system call, signals wait until it is over. Ends the process if the simulator
// has gone.
Answer call(protocol::Request request, std::span<const std::byte> payload = {});

// Sleeps in real time, and likewise ends the process if the simulator has gone.
void nap(timespec length);

// A child of vfork shares the memory of its parent, and must leave the connections alone.
bool owns_connections();

}  // namespace hcasim::hosting::preload
