#pragma once

#include <cstdint>
#include <string_view>

#include "fabric/iwarp/cause.h"
#include "models/hca/key_rules.h"
#include "sim/time.h"

// What breaks a connection, and how each is reported, as plain functions.
namespace hcasim::hca::iwarp {

struct Failure {
  enum class Reason : std::uint8_t {
    none,
    key_refused,
    offset_wraps,
    no_receive,
    receive_too_short,
    bad_fpdu,
    bad_wqe,
    terminate_received,
    timed_out,
  };

  Reason reason = Reason::none;
  KeyRefusal key;                                                  // if key_refused
  fabric::iwarp::Cause cause = fabric::iwarp::Cause::unspecified;  // if bad_fpdu
  bool in_write = false;                                           // in a peer's RDMA Write
};

// Completes "the connection ended because ...".
std::string_view describe(const Failure& failure);

// For observers: the card has found a fault, and ends the QP's connection for it.
struct Terminated {
  Time time;
  Qpn qpn;
  Failure failure;
};

struct Report {
  fabric::iwarp::Cause cause;  // in the Terminate
  Status status;               // of the WQE at fault, if there is one
  EventType event;
};
Report report_for(const Failure& failure);

// AsyncEvent::cause holds the reason and the key's refusal.
std::uint32_t event_cause(const Failure& failure);
Failure failure_in(std::uint32_t event_cause);

}  // namespace hcasim::hca::iwarp
