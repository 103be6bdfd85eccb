#pragma once

#include <cstdint>
#include <variant>

#include "models/hca/types.h"
#include "sim/time.h"

// What a healthy card never does. Counts and times start at Engine::arm_faults().
namespace hcasim::hca {

enum class WorkQueue : std::uint8_t { send, receive };

// The nth request that the card takes from any send queue, or from any receive queue, completes
// with `status` and moves no data. They count from 1, and those of QP1 do not count.
struct WorkRequestFault {
  std::uint64_t nth = 1;
  Status status = Status::general_err;
  WorkQueue queue = WorkQueue::send;
};

// The port reports that it is down, carries nothing, and then reports that it is active.
struct PortDownFault {
  Time at{};
  Time duration = never;
};

// The card reports a fatal error, and does nothing more until it is reset.
struct FatalFault {
  Time at{};
};

using Fault = std::variant<WorkRequestFault, PortDownFault, FatalFault>;

}  // namespace hcasim::hca
