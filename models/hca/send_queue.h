#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "models/hca/config.h"
#include "models/hca/contexts.h"
#include "models/hca/data_mover.h"
#include "sim/queue.h"

namespace hcasim::hca {

// A send WQE, from its fetch until it retires.
struct SendRequest {
  SendWqe wqe;
  std::uint32_t counter = 0;
  std::uint32_t position = 0;  // see SendPlace
  std::uint32_t doorbell = 0;  // the number of its chain
  std::uint32_t length = 0;
  Status status = Status::success;  // a fault found in decoding is here from the start
  bool on_wire = false;             // it has started, and takes packets
  bool finished = false;

  // InfiniBand's.
  std::int64_t first_psn = 0;
  std::int64_t end_psn = 0;
  std::int64_t asked_from_psn = 0;  // of a read: where its latest request asked to start
};

// The times of a doorbell, for observers.
struct DoorbellTimes {
  Time sent{};
  Time arrived{};
  Time decoded{};
};

// What is left to fetch of the WQEs that one doorbell announced.
struct Chain {
  std::uint32_t number = 0;
  WqeLink next;
  std::optional<std::uint32_t> left;
};

// What keeps the next request from starting.
enum class Hold : std::uint8_t { none, key_operation, fence, strong_ordering, read_limit };

// What the card knows of a send queue. Requests stay on chip until they retire, so a retry does
// not fetch them again.
struct SendQueue {
  // Null once it has retired.
  SendRequest* find(std::uint32_t counter);
  // Null if none has started and not finished.
  SendRequest* oldest_unfinished();
  std::size_t waiting() const { return requests.size() - started; }

  bool has_drain_to_report() const { return reports_drain && started == 0; }

  Hold hold_on(const SendWqe& wqe, const QpContext& context, StrongOrdering ordering) const;
  void start();
  void finish(SendRequest& request, Status status);
  void retire();

  // Of the next WQE to fetch.
  SendPlace place() const;
  // Steps past that WQE.
  SendRequest& add(SendWqe&& wqe, const Ring& ring);
  // Drops every request, and every chain.
  void discard();

  sim::Queue<SendRequest> requests;  // oldest first
  std::size_t started = 0;           // how many of them
  std::size_t next = 0;              // the one to work on; a retry moves it back

  // Of those that have started.
  std::uint32_t unfinished = 0;
  std::uint32_t reads_unfinished = 0;  // and atomics
  std::uint32_t packets_queued = 0;
  bool key_operation_unfinished = false;
  bool failed = false;  // nothing more starts
  bool reports_drain = false;
  std::optional<Time> stalled_since;
  Transfer address_vector;  // of the next request to start

  // Fetching.
  std::uint32_t fetched = 0;
  std::uint32_t position = 0;
  sim::Queue<Chain> chains;
  std::uint32_t chains_announced = 0;
  bool rung = false;  // there may be WQEs that no fetch has yet asked for
  bool fetching = false;
  bool fetch_whole_slot = false;
  std::uint32_t stale_fetches = 0;
  DoorbellTimes doorbell;
};

}  // namespace hcasim::hca
