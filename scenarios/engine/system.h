#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "driver_shim/checker/checker.h"
#include "driver_shim/checker/key_historian.h"
#include "fabric/network.h"
#include "scenarios/engine/node.h"
#include "scenarios/engine/observers/counters.h"
#include "scenarios/engine/results.h"
#include "scenarios/engine/run_point.h"
#include "scenarios/engine/scenario.h"
#include "scenarios/engine/software.h"
#include "scenarios/engine/traces/traces.h"
#include "sim/simulation.h"

namespace hcasim::fabric {
class PcapWriter;
}

namespace hcasim::scenarios {

// Software throws this to fail the run. The message is the user's to read.
class Failure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The fabric and the nodes of a scenario, and the software that runs on them. Building it
// simulates nothing. A workload spawns its threads, calls run(), and then reports.
class System {
 public:
  using Lifetime = Software::Lifetime;

  // A run fails rather than go past its limit of simulated time. The first counts from power-on,
  // and keeps clear of the end of `Time`. The second counts from the end of set-up, and lets one
  // default ACK timeout play out.
  static constexpr std::chrono::days time_limit{30};
  static constexpr std::chrono::milliseconds every_cycle_time_limit{100};

  // The scenario must outlive the system. Its workload is not read.
  System(const Scenario& scenario, const RunOptions& options);
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System();

  const Scenario& scenario() const { return scenario_; }
  sim::Simulation& simulation() { return simulation_; }
  const fabric::Network& network() const { return network_; }
  Node& node(NodeIndex index) { return *nodes_.at(raw(index)); }
  const Counters& counters() const { return counters_; }
  checker::Checker& checker() { return checker_; }
  checker::KeyHistorian& key_historian() { return key_historian_; }

  // Starts a thread once every driver has booted. A stalled run prints `name`.
  void spawn(std::string name, std::function<void()> body, Lifetime lifetime = Lifetime::task);

  // One thread calls this when all connections are up. It pauses until their last packets have
  // drained, then arms the faults and starts the metrics and the clock.
  void end_setup();
  Time time_since_setup() const;
  // Starts the metrics and the clock again, after a warm-up. The faults carry on.
  void restart_metrics();
  // Sleeps for as long as a user asks, or throws Failure at once if that would pass the limit.
  void pause(Time duration);

  // Runs until the tasks have returned and the cards have done the work in hand, and returns true;
  // or until a thread throws or the system stalls, and returns false. It then unwinds every
  // unfinished thread, so what threads refer to need only outlive this call.
  // The `epilogue` of a run that passed is a last thread, whose time is not counted.
  bool run(std::function<void()> epilogue = {});

  // In place of run(), for an owner that advances the simulation itself. Between the first two,
  // which throw Failure, it can question the cards before any fault is armed.
  void boot();
  void begin_hosting();
  void end_hosting();

  // Why `lid`'s card has refused keys, with their histories. Empty if it has refused none.
  std::string explain_refusal(fabric::Lid lid) const { return key_historian_.explain(lid); }

  // After run(): the failure, if any, the findings, and the metrics that every run has. Workloads
  // append theirs.
  PointResult result() const;
  static std::vector<std::string> metric_names();
  // After run(): from the end of set-up until the tasks had returned, with any warm-up.
  Time duration() const { return ended_ - setup_ended_.value_or(ended_); }

 private:
  void add_node(const NodeSpec& spec);
  void attempt_tasks();
  void run_tasks();
  Time limit() const;
  Time last_link_failure() const;
  std::string describe_limit() const;
  std::string describe_waits() const;

  const Scenario& scenario_;
  bool every_cycle_;
  bool check_;
  std::function<void(Time)> on_progress_;
  sim::Simulation simulation_;
  fabric::Network network_;
  std::unique_ptr<fabric::PcapWriter> capture_;
  Counters counters_;
  checker::Checker checker_;
  checker::KeyHistorian key_historian_;
  Traces traces_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::size_t nodes_booted_ = 0;
  sim::Signal booted_;
  Software software_;

  std::optional<Time> setup_ended_;
  Time metrics_began_{};
  Time ended_{};
  std::optional<std::string> failure_;
};

// The lines of `text`, each on a new line and indented, to follow a failure's first line.
std::string as_details(const std::string& text);

}  // namespace hcasim::scenarios
