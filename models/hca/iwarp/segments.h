#pragma once

#include <optional>

#include "models/hca/iwarp/negotiation.h"
#include "models/hca/iwarp/placement.h"

namespace hcasim::hca::iwarp {

// What TCP does with arriving segments: it finds their connections, and puts them in order.
class Segments {
 public:
  Segments(Stack& stack, Negotiation& negotiation)
      : stack_{stack}, tcp_{stack.tcp}, chip_{stack.core.chip}, negotiation_{negotiation} {}

  // Acts on the TCP header. Returns the segment if it is the next part of a stream.
  std::optional<Arrival> admit(const fabric::Packet& packet);
  // Passes it up the stack. False if stalled. Afterwards, `arrival` is the segment that had come
  // early and is now the next, if there is one.
  bool deliver(Turn& turn, std::optional<Arrival>& arrival);

 private:
  void on_stray(const wire::Segment& header);
  void on_answer_to_syn(Connection& connection, const wire::Segment& header);
  void on_reset(Connection& connection, const wire::Segment& header);
  void on_acknowledgement(Connection& connection, const wire::Segment& header, bool is_bare);
  // Whether it is the next. Otherwise it is kept for later, or has been seen before.
  bool sort(Connection& connection, const wire::Segment& header, const fabric::Packet& packet);
  std::optional<Arrival> step_past(Connection& connection, const Arrival& arrival);
  Arrival arrival_of(const Connection& connection, const fabric::Packet& packet) const;

  Stack& stack_;
  Tcp& tcp_;
  Chip& chip_;
  Negotiation& negotiation_;
};

}  // namespace hcasim::hca::iwarp
