#pragma once

#include <memory>

#include "scenarios/engine/run_point.h"

namespace hcasim::sim {
struct Simulation;
}
namespace hcasim::fabric {
class Network;
}
namespace hcasim::checker {
class KeyHistorian;
}

namespace hcasim::scenarios {

class Node;

namespace traces {
class Signals;
class Timeline;
}  // namespace traces

// The VCD and the timeline of a run, if its options ask for them. It must last as long as anything
// that it watches emits. A file that cannot be written is a std::system_error.
class Traces {
 public:
  // Keeps a reference to `names`, which must watch the same nodes.
  Traces(const RunOptions& options, sim::Simulation& simulation, fabric::Network& network,
         const checker::KeyHistorian& names);
  ~Traces();

  // In the order of their LIDs, and before anything is simulated.
  void watch(Node& node);
  // Now is time 0.
  void start();
  // Throws if a write has failed, so that a long run need not go on in vain.
  void check() const;
  // Completes the files, which then ignore whatever else happens.
  void close(Time end);

 private:
  const checker::KeyHistorian& names_;
  std::unique_ptr<traces::Signals> signals_;
  std::unique_ptr<traces::Timeline> timeline_;
  bool has_started_ = false;
};

}  // namespace hcasim::scenarios
