#pragma once

#include <optional>
#include <vector>

#include "driver_shim/checker/mthca/receive_queue.h"

namespace hcasim::mthca::inspection {

// An SRQ is one list: the posted WQEs, then the free ones. Its last WQE is never posted.
class SharedQueue final : public Receiver {
 public:
  SharedQueue(const Setting& setting, const verbs::SrqInfo& srq);

  // The card has written the WQE's CQE.
  void completed(std::uint32_t slot) { entries_[slot].held = false; }
  // Goes through the whole list, so it is not for every post.
  void audit() const;

 private:
  struct Entry {
    bool held = false;                  // by the card
    std::optional<std::uint32_t> next;  // as its link said when it was last posted
  };

  void read_post(const verbs::Post& post, Wqes& added) override;
  void take(std::uint32_t slot);
  void audit_free_list(std::uint32_t first) const;
  std::optional<std::uint32_t> successor_of(std::uint32_t slot) const;
  void report_link(std::uint32_t slot, std::string_view message, std::string expected) const;

  std::vector<Entry> entries_;
  std::optional<std::uint32_t> next_ = 0;  // unknown after a WQE with no link
  std::size_t posted_since_audit_ = 0;
  bool links_free_wqes_;  // a provider may instead link each WQE as it posts it
};

}  // namespace hcasim::mthca::inspection
