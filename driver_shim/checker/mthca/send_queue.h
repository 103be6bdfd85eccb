#pragma once

#include <vector>

#include "driver_shim/checker/mthca/work_queue.h"

namespace hcasim::mthca::inspection {

class SendQueue final : public WorkQueue {
 public:
  SendQueue(const Setting& setting, const verbs::QpInfo& qp);

  void reset() override;
  // How many WQEs after `slot` a Tavor error CQE with this `db_cnt` stands for.
  std::uint32_t flushed_after(std::uint32_t slot, std::uint32_t doorbell_count) const;

 private:
  void read_post(const verbs::Post& post, Wqes& added) override;
  void check_link_order(const StoreOrder& order, const verbs::Post& post,
                        Posted wqes) const override;

  // Returns what it says of the first WQE, as a link.
  NextSegment check_doorbell(const SendDoorbell& doorbell, std::size_t earlier_wqes);
  void check_first_link(const NextSegment& doorbell, const SendDoorbell& as_rung,
                        const verbs::SendRequest& request) const;
  std::optional<NextSegment> follow_link() const;
  void check_doorbell_total(const verbs::Post& post, std::size_t used) const;
  checker::Wqe read_wqe(const NextSegment& link, const verbs::SendRequest& request) const;

  SendFormat format_;
  bool signal_all_;
  std::uint32_t next_ = 0;
  std::vector<bool> has_doorbell_;  // by slot
};

}  // namespace hcasim::mthca::inspection
