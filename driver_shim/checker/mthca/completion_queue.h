#pragma once

#include <optional>

#include "driver_shim/checker/mthca/cqes.h"
#include "driver_shim/checker/mthca/queue.h"

namespace hcasim::mthca::inspection {

// Indices count CQEs since the CQ was made, modulo 2^32.
class CompletionQueue final : public Queue {
 public:
  CompletionQueue(const Setting& setting, const verbs::CqInfo& cq);

  checker::Records records() const;

  void rung(const CqDoorbell& doorbell);
  void armed(const verbs::Arm& arm, const checker::CqContents& contents);
  void polled(const verbs::Poll& poll, const checker::CqContents& contents);
  void cleaned(hca::Qpn qpn, const checker::CqContents& contents);
  void resized(const verbs::CqInfo& cq, const checker::CqContents& contents);

 private:
  std::uint32_t slot_of(std::uint32_t index) const { return (index + shift_) % spec_.entries; }
  Cqe entry(std::uint32_t index) const;
  std::uint32_t published() const;

  // Each returns false, having reported it, if all is not well.
  bool check_index(const checker::CqContents& contents, std::string_view after) const;
  bool check_freed(const checker::CqContents& contents);
  void check_pending(const checker::CqContents& contents, std::string_view after) const;
  // The index of the first CQE that is not in the ring as the card wrote it.
  std::optional<std::uint32_t> first_altered(const checker::CqContents& contents) const;

  void check_arbel_arm(const verbs::Arm& arm, const CqDoorbell& doorbell) const;

  verbs::CqSpec spec_;
  std::optional<host::VirtualAddress> arm_record_;
  std::uint32_t advanced_ = 0;  // by Tavor's doorbells
  std::uint32_t checked_ = 0;   // the entries before this were seen to be given back
  std::uint32_t shift_ = 0;     // from an index to its slot, once Tavor has resized the ring
  std::optional<CqDoorbell> arming_;
};

}  // namespace hcasim::mthca::inspection
