#include "scenarios/embed/workload/testbed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "driver_shim/verbs/device.h"
#include "scenarios/embed/scenario_of.h"
#include "scenarios/engine/connect_pair.h"
#include "scenarios/engine/idle_faults.h"
#include "scenarios/engine/system.h"
#include "sim/detached.h"

// SystemC's library does not link without this, though a program with a main() never calls it.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) {
  std::fputs("hcasim: this program defines neither main() nor sc_main()\n", stderr);
  return EXIT_FAILURE;
}

namespace hcasim::embed {

using scenarios::System;

struct Testbed::Parts {
  Parts(const Setup& setup, const TestbedOptions& options)
      : scenario{scenario_of(setup)}, system{scenario, {.pcap = options.pcap}} {}

  void spawn(const std::string& name, std::function<void()> body, System::Lifetime lifetime) {
    if (ended) throw std::logic_error{"a testbed runs only once: make a new one"};
    const auto guarded = [name, body = std::move(body)] {
      try {
        body();
      } catch (const std::exception& error) {
        throw scenarios::Failure{fmt::format("{}: {}", name, error.what())};
      }
    };
    system.spawn(name, guarded, lifetime);
  }

  void require_running(std::string_view function) const {
    if (started && !ended) return;
    throw std::logic_error{
        fmt::format("call Testbed::{}() from a thread that spawn() has started", function)};
  }

  scenarios::Node& node(std::size_t index) {
    return system.node(static_cast<scenarios::NodeIndex>(index));
  }
  scenarios::Node& node_of(const verbs::Qp& qp) { return node(raw(qp.lid()) - 1); }

  verbs::ConnectionSettings settings_for(const verbs::Qp& active, const verbs::Qp& passive) {
    verbs::ConnectionSettings settings{.path_mtu = scenario.fabric.mtu};
    for (const verbs::Qp* qp : {&active, &passive}) {
      const verbs::DeviceAttributes& card = node_of(*qp).device().driver().attributes();
      settings.max_rd_atomic = static_cast<std::uint8_t>(std::min<std::uint32_t>(
          {settings.max_rd_atomic, card.max_qp_rd_atom, card.max_qp_init_rd_atom}));
    }
    settings.max_dest_rd_atomic = settings.max_rd_atomic;
    return settings;
  }

  Results results() {
    const scenarios::PointResult point = system.result();
    Results results{.failures = point.failures, .metrics = recorded};
    for (const checker::Finding& finding : point.findings) {
      results.failures.push_back(to_string(finding));
    }
    if (measuring) {
      for (const auto& [name, value] : point.metrics) results.metrics.emplace(name, value);
      if (results.passed()) results.notes = scenarios::describe_idle_faults(system);
    } else {
      results.notes.emplace_back(
          "No thread called start_measuring(), so nothing was counted and no fault was armed.");
    }
    for (const std::string& device : point.uncalibrated) {
      results.notes.push_back(fmt::format("The timing of the {} rests on no measurement.", device));
    }
    return results;
  }

  scenarios::Scenario scenario;
  System system;
  std::map<std::string, double> recorded;
  bool started = false;
  bool measuring = false;
  bool ended = false;
};

Testbed::Testbed(const Setup& setup, const TestbedOptions& options)
    : parts_{sim::make_detached<Parts>(setup, options)} {}

Testbed::~Testbed() = default;

void Testbed::spawn(const std::string& name, std::function<void()> body) {
  parts_->spawn(name, std::move(body), System::Lifetime::task);
}

void Testbed::spawn_service(const std::string& name, std::function<void()> body) {
  parts_->spawn(name, std::move(body), System::Lifetime::service);
}

verbs::Context& Testbed::open(std::string_view node) {
  parts_->require_running("open");
  return parts_->node(index_of_node(parts_->scenario, node)).device().open_context();
}

void Testbed::connect(verbs::Qp& active, verbs::Qp& passive,
                      const std::optional<verbs::ConnectionSettings>& settings) {
  parts_->require_running("connect");
  const verbs::ConnectionSettings both = settings.value_or(parts_->settings_for(active, passive));
  if (active.service() != verbs::Service::rc) return verbs::connect(active, passive, both, both);
  scenarios::connect_pair({parts_->node_of(active), active, both},
                          {parts_->node_of(passive), passive, both});
}

void Testbed::start_measuring() {
  parts_->require_running("start_measuring");
  if (std::exchange(parts_->measuring, true)) return parts_->system.restart_metrics();
  parts_->system.end_setup();
}

void Testbed::record(std::string metric, double value) {
  parts_->recorded.insert_or_assign(std::move(metric), value);
}

Results Testbed::run() {
  if (std::exchange(parts_->started, true)) {
    throw std::logic_error{"a testbed runs only once: make a new one"};
  }
  parts_->system.run();
  parts_->ended = true;
  return parts_->results();
}

}  // namespace hcasim::embed
