#pragma once

#include "driver_shim/checker/mthca/work_queue.h"

namespace hcasim::mthca::inspection {

// What a QP's receive queue and an SRQ share.
class Receiver : public WorkQueue {
 public:
  using WorkQueue::WorkQueue;

 protected:
  // Tavor's doorbells, each at the place in the post of the first WQE that it credits.
  using Credits = std::vector<std::optional<ReceiveDoorbell>>;

  // Checks their number and counts.
  Credits read_credits(const verbs::Post& post);
  // Returns the slot that it names, or failing that the expected one.
  std::uint32_t check_start(const ReceiveDoorbell& doorbell,
                            std::optional<std::uint32_t> expected) const;
  // Reads up to `units`, or to the mark that ends the list.
  checker::Wqe read_wqe(std::uint32_t slot, std::uint32_t units,
                        const verbs::ReceiveRequest& request, bool needs_mark) const;
  void report_unlinked(std::uint32_t slot, const NextSegment& link) const;

 private:
  void check_link_order(const StoreOrder& order, const verbs::Post& post,
                        Posted wqes) const override;
};

class ReceiveQueue final : public Receiver {
 public:
  ReceiveQueue(const Setting& setting, const verbs::QpInfo& qp);

  void reset() override;

 private:
  void read_post(const verbs::Post& post, Wqes& added) override;
  checker::Wqe read_on_tavor(const verbs::Post& post, std::size_t index,
                             const std::optional<ReceiveDoorbell>& doorbell) const;
  checker::Wqe read_on_arbel(const verbs::ReceiveRequest& request) const;
  void check_own_link() const;

  std::uint32_t next_ = 0;
};

}  // namespace hcasim::mthca::inspection
