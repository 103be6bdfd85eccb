#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/traffic/flow.h"
#include "scenarios/engine/traffic/meter.h"
#include "sim/queue.h"
#include "sim/random.h"

namespace hcasim::scenarios::traffic {

// One thread that posts requests, with its own context, CQ and QPs. Whatever goes wrong throws
// Failure or verbs::Error.
class Requester {
 public:
  struct Share {
    NodeIndex node;
    std::uint32_t thread;
    std::uint64_t flows;  // as many as will be added
    std::uint64_t messages;
  };

  Requester(System& system, const TrafficSettings& settings, Meter& meter, const Share& share);

  NodeIndex node() const { return share_.node; }
  std::uint32_t thread() const { return share_.thread; }

  // Its QP is yet to be connected.
  Flow& add_flow(Responder& responder);
  // The peer has posted one more receive.
  void grant_credit(Flow& flow);

  // Returns when all its messages have completed.
  void run();

 private:
  bool fetches() const;
  void prepare_buffers();

  bool can_post() const;
  void note_room(Flow& flow);
  Flow& take_ready_flow();
  void post_burst(Flow& flow);
  void add_request(Flow& flow, bool signaled);

  void complete(const verbs::Completion& completion);
  void take_fetched(Flow& flow, const Flow::Request& request);

  System& system_;
  const TrafficSettings& settings_;
  Meter& meter_;
  Share share_;
  std::uint32_t window_;
  std::uint64_t stride_;
  std::uint32_t sources_;
  sim::Random random_;
  verbs::Context& context_;
  verbs::Cq& cq_;
  verbs::Region buffers_;  // sources, or sinks
  std::vector<std::uint32_t> free_sinks_;
  std::deque<Flow> flows_;
  sim::Queue<Flow*> ready_;
  std::vector<verbs::SendRequest> list_;
  std::uint64_t posted_ = 0;
  std::uint64_t completed_ = 0;
};

}  // namespace hcasim::scenarios::traffic
