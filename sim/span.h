#pragma once

#include <cstdint>

#include "sim/time.h"

namespace hcasim::sim {

// Names a send work request across the whole system. It rides beside descriptors and packets
// for observers to follow. No model decides anything by it.
enum class WorkId : std::uint64_t { none = 0 };

// What is being done for a work request.
enum class Activity : std::uint8_t {
  pcie,           // a doorbell, descriptor, cache line, payload or completion crosses PCIe
  card,           // a pipeline stage
  wire,           // a packet is serialised, or in flight
  registration,   // the key engine binds or fast-registers
  invalidation,   // the key engine invalidates
  ordering_stall  // the send queue waits for earlier requests
};

// The stretch of a request's life in which a span lies.
enum class Leg : std::uint8_t {
  send_queue,      // from the doorbell until the request starts
  execution,       // until its effect, such as the receive completion, is visible
  send_completion  // the report to its sender
};

struct Span {
  WorkId work;
  Activity activity;
  Leg leg;
  Time begin;
  Time end;
};

}  // namespace hcasim::sim
