#pragma once

#include "driver_shim/checker/mlx4/segments.h"

// The rules on one slot of a send queue that need no work request.
namespace hcasim::mlx4::inspection {

// As much of a slot as its WQE claims.
ConstBytes wqe_in(ConstBytes slot);

// Whether the slot's owner bit gives it to the card, on the lap of `counter`.
bool is_handed_over(ConstBytes slot, std::uint32_t counter, std::uint32_t entries);

// How many slots a provider must leave unused, since the card reads ahead.
constexpr std::uint32_t headroom_slots(std::uint32_t stride) {
  return send_queue_headroom_bytes / stride + 1;
}

// Each function takes the bytes of the slot that `counter` wraps onto, and reports what it finds.
struct SlotJudge {
  void report(Flaw flaw, std::uint32_t counter, ConstBytes slot) const;
  bool is_ready(std::uint32_t counter, ConstBytes slot) const;

  // Of a QP that is leaving RESET. False if the slot has been reported.
  bool judge_fresh(std::uint32_t counter, ConstBytes slot, bool was_reset) const;
  // Of a slot past the last WQE.
  void judge_unposted_owner(std::uint32_t counter, ConstBytes slot) const;
  void judge_stamps(std::uint32_t counter, ConstBytes slot) const;
  // Of a WQE whose anatomy has no flaw.
  void judge_ordering(std::uint32_t counter, ConstBytes slot) const;
  void report_rewritten(std::uint32_t counter, ConstBytes slot) const;

  Witness witness;
  SendFormat format;
  std::uint32_t entries = 0;  // of the ring: a power of two
};

}  // namespace hcasim::mlx4::inspection
