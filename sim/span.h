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

// The same in detail.
enum class Step : std::uint8_t {
  doorbell_write,
  wqe_read,
  table_read,  // for a cache
  payload_read,
  receive_wqe_read,
  payload_write,
  cq_record_read,
  cqe_write,
  interrupt,

  doorbell_decode,
  wqe_decode,
  cache_fill,
  key_handover,
  request_build,
  reply_build,
  transmit,
  receive,
  retire,
  cqe_build,

  hop_to_switch,
  hop_to_card,

  page_list_read,
  bind,
  fast_register,
  invalidate,
  ordering_stall,
};

constexpr Activity activity_of(Step step) {
  if (step <= Step::interrupt) return Activity::pcie;
  if (step <= Step::cqe_build) return Activity::card;
  if (step <= Step::hop_to_card) return Activity::wire;
  if (step <= Step::fast_register) return Activity::registration;
  return step == Step::invalidate ? Activity::invalidation : Activity::ordering_stall;
}

// It may be stated before it begins, or after it has ended.
struct Span {
  WorkId work;
  Activity activity;
  Leg leg;
  Step step;
  std::uint16_t lid;  // of the node that takes the step or, on the wire, that sent the packet
  Time begin;
  Time end;
};

}  // namespace hcasim::sim
