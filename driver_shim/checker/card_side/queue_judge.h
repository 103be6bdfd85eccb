#pragma once

#include <map>

#include "driver_shim/checker/card_side/post_watch.h"

namespace hcasim::mlx4::inspection {

// Judges one send queue from the card's side, from when its QP leaves RESET until it returns.
//
// A WQE is seen twice, at its doorbell and at its fetch, in either order. It is judged at first
// sight, and must be the same at the second.
class QueueJudge {
 public:
  QueueJudge(checker::Reporter& reporter, hca::Engine& engine, hca::Qpn qpn,
             const hca::QpContext& context);

  void posted(const SeenPost& post);
  void pushed(const Push& push) const;
  // `bytes` may be only the start of the slot.
  void fetched(std::uint32_t counter, ConstBytes bytes, bool from_blueflame);

 private:
  void judge_start(const hca::QpContext& context);
  void judge_doorbell(const SeenPost& post) const;
  void judge_format(std::uint32_t counter, ConstBytes slot) const;
  void judge_headroom();
  // Gives the earlier sight of this WQE, or else judges and remembers this one.
  std::optional<RawBytes> sight(std::uint32_t counter, ConstBytes slot);

  hca::Engine& engine_;
  hca::Qpn qpn_;
  SendRingView ring_;
  SlotJudge slots_;
  std::uint32_t headroom_;  // the slots that must be stamped when a doorbell rings
  std::uint32_t head_ = 0;
  std::uint32_t judged_ = 0;  // the headroom has been looked at up to here
  bool stale_ = false;        // its ready slots have been reported already
  SeenPost last_post_;
  std::map<std::uint32_t, RawBytes> seen_once_;  // by counter
};

}  // namespace hcasim::mlx4::inspection
