#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "driver_shim/subnet/mad.h"

namespace hcasim::subnet {

// Sends the answers to GetTable by the reliable multi-packet protocol (RMPP): one segment, then as
// many as each acknowledgement allows. It has no timer, as a requester asks again if any is lost.
class TableSender {
 public:
  // Past this many unfinished transfers, the oldest is forgotten.
  static constexpr std::size_t max_transfers = 64;

  // Each returns the segments to send now. `header` is the response without its data.
  std::vector<Mad> start(Lid to, const SaMad& header, std::vector<std::uint8_t> table);
  // For an ACK, a STOP or an ABORT.
  std::vector<Mad> on_control(Lid from, const SaMad& control);

 private:
  struct Transfer {
    bool is(Lid peer, const SaMad& mad) const;
    std::uint32_t segments() const;
    Mad segment(std::uint32_t number) const;

    Lid to;
    SaMad header;
    std::vector<std::uint8_t> table;
    std::uint32_t sent = 1;
  };

  std::deque<Transfer> transfers_;
};

}  // namespace hcasim::subnet
