#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "scenarios/engine/results.h"
#include "scenarios/engine/run_point.h"
#include "scenarios/engine/scenario.h"
#include "sim/simulation.h"

namespace hcasim::host {
class Host;
}
namespace hcasim::hca {
class Engine;
}
namespace hcasim::verbs {
class Device;
}
namespace hcasim::cm {
class ConnectionManager;
}

namespace hcasim::scenarios {

// Software throws this to fail the run. The message is the user's to read.
class Failure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One machine, as software and observers see it.
struct Node {
  std::string name;
  fabric::Lid lid;
  host::Host& host;
  hca::Engine& engine;  // for observers: software reaches the card only through `device`
  verbs::Device& device;
  cm::ConnectionManager& cm;
};

// The fabric and the nodes of a scenario, and the software that runs on them. Building it
// simulates nothing. A workload spawns its threads, calls run(), and then reports.
class System {
 public:
  // The scenario must outlive the system. Its workload is not read.
  System(const Scenario& scenario, const RunOptions& options);
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System();

  const Scenario& scenario() const;
  sim::Simulation& simulation();
  Node& node(NodeIndex index);

  // The run lasts until every task has returned. A service, such as a server's loop, need not.
  enum class Lifetime { task, service };
  // Starts a thread once every driver has booted. A stalled run prints `name`.
  void spawn(std::string name, std::function<void()> body, Lifetime lifetime = Lifetime::task);

  // One thread calls this when all connections are up. It pauses until their last packets have
  // drained, then arms the faults and starts the metrics and the clock.
  void end_setup();
  // Starts the metrics and the clock again, after a warm-up. The faults carry on.
  void restart_metrics();

  // Runs until the tasks have returned and the cards have done the work that they hold, and returns
  // true; or until a thread throws or the system stalls, and returns false. It then unwinds every
  // unfinished thread, so what threads refer to need only outlive this call.
  bool run();

  // Why `lid`'s card last refused a key, with that key's history. Empty if it has refused none.
  std::string explain_refusal(fabric::Lid lid) const;

  // After run(): the failure, if any, and the metrics that every run has. Workloads append theirs.
  PointResult result() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::scenarios
