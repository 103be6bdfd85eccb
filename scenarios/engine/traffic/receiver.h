#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/traffic/flow.h"

namespace hcasim::scenarios::traffic {

// One thread of a responder that takes sends, verifies them and posts their receives again.
// Senders learn of each receive at once and at no cost, so none finds its peer unready.
class Receiver {
 public:
  Receiver(Responder& responder, const TrafficSettings& settings, std::uint64_t flows);

  // Makes the flow's other QP, and fills its receive queue.
  verbs::Qp& add_flow(Flow& flow);
  // Never returns, but by throwing Failure or verbs::Error.
  void run();
  // Returns once run() has taken every message that has been posted.
  void await_the_rest();

 private:
  struct Inbox {
    Flow* flow;
    verbs::Qp* qp;
    std::uint64_t received = 0;
  };

  void post_receive(std::uint64_t buffer);
  void take(const verbs::Completion& completion);
  [[noreturn]] void refuse(const Inbox& inbox, const std::string& flaw) const;

  Responder& responder_;
  const TrafficSettings& settings_;
  std::uint32_t header_bytes_;
  std::uint64_t stride_;
  verbs::Cq& cq_;
  verbs::Region buffers_;  // `rx_depth` for each inbox
  std::vector<Inbox> inboxes_;
  sim::Signal progress_;
};

}  // namespace hcasim::scenarios::traffic
