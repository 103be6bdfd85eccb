#pragma once

#include <array>
#include <cstdint>

#include "models/hca/types.h"

// What a card counts for its own driver, from power-on.
namespace hcasim::hca {

enum class Counter : std::uint8_t {
  // The port's. Words are of four bytes, from the first header to the ICRC.
  packets_sent,
  packets_received,
  words_sent,
  words_received,
  multicast_sent,
  multicast_received,
  send_discards,
  receive_errors,
  link_downed,
  pkey_violations,
  qkey_violations,

  // The transport's.
  invalid_requests_received,
  access_errors_received,
  rnr_naks_sent,
  rnr_naks_received,
  sequence_naks_sent,
  sequence_naks_received,
  duplicates_received,
  ack_timeouts,
  datagrams_without_receive,
  cq_overruns,
};

class Counters {
 public:
  void add(Counter counter, std::uint64_t amount = 1) { counts_[raw(counter)] += amount; }
  void add_completion(bool is_send, Status status) {
    ++(is_send ? sends_ : receives_)[raw(status)];
  }

  std::uint64_t operator[](Counter counter) const { return counts_[raw(counter)]; }
  // How many CQEs have had that status.
  std::uint64_t sends(Status status) const { return sends_[raw(status)]; }
  std::uint64_t receives(Status status) const { return receives_[raw(status)]; }

 private:
  using ByStatus = std::array<std::uint64_t, raw(Status::general_err) + 1>;

  std::array<std::uint64_t, raw(Counter::cq_overruns) + 1> counts_{};
  ByStatus sends_{};
  ByStatus receives_{};
};

}  // namespace hcasim::hca
