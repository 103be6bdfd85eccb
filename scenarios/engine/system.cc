#include "scenarios/engine/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "driver_shim/verbs/result.h"
#include "fabric/pcap_writer.h"
#include "models/hca/engine.h"
#include "models/hca/iwarp/connections.h"
#include "scenarios/engine/glance.h"
#include "scenarios/engine/stall_watch.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

using namespace std::chrono_literals;
using Mode = sim::Scheduler::Mode;

constexpr Time pause_after_setup = 10us;
// What software has posted and not waited for may go on this long, so that it is counted.
constexpr Time longest_drain = 1ms;
constexpr std::size_t most_waits_shown = 24;

std::vector<std::string> uncalibrated_devices(const Scenario& scenario) {
  std::vector<std::string> devices;
  for (const NodeSpec& node : scenario.nodes) {
    if (node.preset->uncalibrated && std::ranges::count(devices, node.preset->name) == 0) {
      devices.emplace_back(node.preset->name);
    }
  }
  return devices;
}

}  // namespace

System::System(const Scenario& scenario, const RunOptions& options)
    : scenario_{scenario},
      every_cycle_{options.every_cycle},
      check_{options.check},
      on_progress_{options.on_progress},
      simulation_{options.every_cycle ? Mode::every_cycle : Mode::skip_idle_cycles},
      network_{simulation_, scenario.fabric, scenario.nodes.size(), scenario.seed},
      traces_{options, simulation_, network_, key_historian_},
      software_{simulation_.scheduler} {
  if (options.pcap) capture_ = std::make_unique<fabric::PcapWriter>(*options.pcap, network_);
  for (const NodeSpec& spec : scenario.nodes) add_node(spec);
  expose_clock(&simulation_.scheduler);
}

System::~System() { expose_clock(nullptr); }

void System::add_node(const NodeSpec& spec) {
  fabric::Port& port = network_.port(nodes_.size());
  Node& node = *nodes_.emplace_back(std::make_unique<Node>(simulation_, spec, port));
  counters_.watch(node.engine().probes());
  traces_.watch(node);
  if (check_) checker_.watch(node.name(), node.engine().probes());
  key_historian_.watch(node.lid(), node.name(), node.engine().clock(), node.engine().probes());
  if (hca::iwarp::Connections* connections = node.engine().connections()) {
    key_historian_.watch(node.lid(), connections->terminations());
  }
  software_.start(fmt::format("the driver of {}", node.name()), Lifetime::task, [this, &node] {
    node.boot(scenario_.seed, check_ ? &checker_ : nullptr);
    if (++nodes_booted_ == nodes_.size()) booted_.notify();
  });
}

void System::spawn(std::string name, std::function<void()> body, Lifetime lifetime) {
  software_.start(std::move(name), lifetime, [this, body = std::move(body)] {
    booted_.wait_for("the drivers to boot", [this] { return nodes_booted_ == nodes_.size(); });
    body();
  });
}

void System::end_setup() {
  sim::sleep_for(pause_after_setup);
  setup_ended_ = simulation_.now();
  network_.arm_faults(scenario_.faults);
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    nodes_[index]->engine().arm_faults(scenario_.nodes[index].card_faults);
  }
  key_historian_.count_time_from(*setup_ended_);
  traces_.start();
  restart_metrics();
}

Time System::time_since_setup() const { return simulation_.now() - setup_ended_.value(); }

void System::restart_metrics() {
  metrics_began_ = simulation_.now();
  counters_.restart();
}

void System::pause(Time duration) {
  if (duration > limit() - simulation_.now()) throw Failure{describe_limit()};
  sim::sleep_for(duration);
}

bool System::run(std::function<void()> epilogue) {
  attempt_tasks();
  ended_ = software_.last_ran();
  if (!failure_) simulation_.scheduler.settle(ended_ + longest_drain);
  if (!failure_ && epilogue) {
    spawn("the end of the run", std::move(epilogue));
    attempt_tasks();
  }
  software_.stop();
  traces_.close(ended_);
  if (capture_) capture_->close();
  return !failure_;
}

void System::boot() { run_tasks(); }

void System::begin_hosting() {
  spawn("the set-up", [this] { end_setup(); });
  run_tasks();
}

void System::end_hosting() {
  ended_ = simulation_.now();
  traces_.close(ended_);
  if (capture_) capture_->close();
}

void System::attempt_tasks() {
  try {
    run_tasks();
  } catch (const Failure& failure) {
    failure_ = failure.what();
  } catch (const verbs::Error& error) {
    failure_ = error.what();
  }
}

void System::run_tasks() {
  std::vector<hca::Engine*> cards;
  for (const auto& node : nodes_) cards.push_back(&node->engine());
  StallWatch watch{simulation_.scheduler, software_, std::move(cards)};
  while (!software_.tasks_finished()) {
    switch (watch.advance([this] { return limit(); }, last_link_failure())) {
      case Progress::going: break;
      case Progress::stalled:
        throw Failure{"the run has stalled: what software waits for will never come" +
                      as_details(describe_waits())};
      case Progress::out_of_time: throw Failure{describe_limit() + as_details(describe_waits())};
    }
    traces_.check();
    if (on_progress_) on_progress_(simulation_.now());
  }
}

// Registering a large region takes long, and the user can do nothing to shorten that.
Time System::limit() const {
  return every_cycle_ && setup_ended_ ? *setup_ended_ + every_cycle_time_limit : time_limit;
}

Time System::last_link_failure() const {
  Time last{};
  for (const fabric::Fault& fault : scenario_.faults) {
    const auto* link_down = std::get_if<fabric::LinkDownFault>(&fault);
    if (link_down == nullptr || !setup_ended_ || link_down->at > time_limit) continue;
    last = std::max(last, *setup_ended_ + link_down->at);
  }
  return last;
}

std::string System::describe_limit() const {
  if (!every_cycle_) {
    return fmt::format("the run would pass the limit of {} days of simulated time",
                       time_limit.count());
  }
  return fmt::format(
      "the run would pass {} of simulated time, the limit with --every-cycle: shorten its waits "
      "and timeouts, or leave that option out",
      sim::format_time(every_cycle_time_limit));
}

std::string System::describe_waits() const {
  std::vector<std::string> waits = software_.describe_waits();
  for (const auto& node : nodes_) {
    for (const std::string& wait : node->engine().describe_waits()) {
      waits.push_back(fmt::format("the card of {}: {}", node->name(), wait));
    }
  }
  if (const std::size_t count = waits.size(); count > most_waits_shown) {
    waits.resize(most_waits_shown);
    waits.push_back(fmt::format("and {} more", count - most_waits_shown));
  }
  return fmt::format("{}\n{}", fmt::join(waits, "\n"), key_historian_.explain());
}

PointResult System::result() const {
  PointResult result;
  if (failure_) result.failures.push_back(*failure_);
  result.metrics =
      setup_ended_ ? counters_.metrics(ended_ - metrics_began_) : Counters{}.metrics({});
  result.findings = checker_.findings();
  result.uncalibrated = uncalibrated_devices(scenario_);
  return result;
}

std::vector<std::string> System::metric_names() {
  std::vector<std::string> names;
  for (const Metric& metric : Counters{}.metrics({})) names.push_back(metric.name);
  return names;
}

std::string as_details(const std::string& text) {
  std::string details;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) details += "\n  " + line;
  return details;
}

}  // namespace hcasim::scenarios
