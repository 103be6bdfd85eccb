#pragma once

#include "driver_shim/checker/mlx4/blueflame.h"
#include "driver_shim/checker/mlx4/slot_rules.h"

namespace hcasim::mlx4::inspection {

bool is_supported(const verbs::DeviceAttributes& card, const verbs::QpSpec& qp,
                  const verbs::SendRequest& request);

// How a post told the card.
struct Announcement {
  bool rung = false;
  std::optional<std::uint32_t> stray;  // the value of a doorbell that fits no post
  std::vector<Push> pushes;
};

class SendQueue {
 public:
  SendQueue(const checker::Surroundings& surroundings, const verbs::QpInfo& qp, const Ring& ring);

  const Ring& ring() const { return ring_; }
  const Witness& witness() const { return slots_.witness; }

  void reset();
  void left_reset();
  void posted(const verbs::Post& post, const Announcement& told, std::vector<checker::Wqe>& added);
  // The card has finished with the WQEs up to this one.
  void completed(std::uint16_t counter);

 private:
  // A WQE that the card may yet read.
  struct Live {
    std::uint32_t size = 0;
    std::size_t digest = 0;
  };

  void take(const verbs::SendRequest* request, const verbs::Trace& trace, checker::Wqe& wqe);
  void judge_format(const verbs::SendRequest* request, checker::Wqe& wqe) const;
  void judge_announcement(const Announcement& told, std::span<const checker::Wqe> added) const;
  void judge_unposted(std::uint32_t counter) const;
  void judge_oldest() const;

  const verbs::DeviceAttributes& card_;
  SlotJudge slots_;
  verbs::QpSpec spec_;
  Ring ring_;
  std::uint32_t headroom_;  // in slots
  std::uint32_t head_ = 0;
  std::uint32_t judged_ = 0;     // the headroom has been looked at up to here
  std::uint32_t completed_ = 0;  // ahead of `head_` if a CQE comes before its post has returned
  sim::Queue<Live> live_;        // ends at `head_`
  bool was_reset_ = false;
  bool stale_ = false;  // its ready slots have been reported already
};

}  // namespace hcasim::mlx4::inspection
