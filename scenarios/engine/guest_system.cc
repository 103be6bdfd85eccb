#include "scenarios/engine/guest_system.h"

#include <list>

#include "driver_shim/checker/card_side/card_rules.h"
#include "driver_shim/checker/checker.h"
#include "driver_shim/checker/key_historian.h"
#include "driver_shim/hosting/qemu/bridge.h"
#include "driver_shim/subnet/manager.h"
#include "fabric/network.h"
#include "fabric/pcap_writer.h"
#include "models/external/card.h"
#include "scenarios/engine/observers/counters.h"
#include "scenarios/engine/scenario.h"
#include "sim/invariant.h"

namespace hcasim::scenarios {
namespace {

// The subnet manager is one more node, so even two cards need a switch.
fabric::Config with_manager(fabric::Config config) {
  config.managed = true;
  if (config.topology == fabric::Topology::direct)
    config.topology = fabric::Topology::single_switch;
  return config;
}

}  // namespace

struct GuestSystem::Parts {
  Parts(const Scenario& scenario, const GuestOptions& options)
      : network{simulation, with_manager(scenario.fabric), scenario.nodes.size() + 1,
                scenario.seed},
        manager{simulation, network},
        bridge{simulation} {
    if (options.pcap) capture.emplace(*options.pcap, network);
    key_historian.narrate_to(options.explain);
    for (std::size_t index = 0; index < scenario.nodes.size(); ++index) {
      add_card(scenario.nodes[index], network.port(index), options);
    }
  }

  void add_card(const NodeSpec& node, fabric::Port& port, const GuestOptions& options) {
    invariant(node.preset->family == presets::Family::mlx4, "a guest's cards are ConnectX-3s");
    hca::Engine& engine = bridge.add_card(node.config, port).engine();
    engines.push_back(&engine);
    counters.watch(engine.probes());
    if (options.check) card_rules.emplace_back(checker, simulation, node.name, engine);
    key_historian.watch(port.lid(), node.name, engine.clock(), engine.probes());
  }

  sim::Simulation simulation;
  fabric::Network network;
  subnet::Manager manager;
  std::optional<fabric::PcapWriter> capture;
  Counters counters;
  checker::Checker checker;
  std::list<checker::CardRules> card_rules;
  checker::KeyHistorian key_historian;
  hosting::qemu::Bridge bridge;
  std::vector<hca::Engine*> engines;
};

GuestSystem::GuestSystem(const Scenario& scenario, const GuestOptions& options)
    : parts_{std::make_unique<Parts>(scenario, options)} {}

GuestSystem::~GuestSystem() = default;

hosting::qemu::Bridge& GuestSystem::bridge() { return parts_->bridge; }

hca::Engine& GuestSystem::engine(std::size_t node) { return *parts_->engines.at(node); }

const std::vector<checker::Finding>& GuestSystem::findings() { return parts_->checker.findings(); }

PointResult GuestSystem::finish() {
  if (parts_->capture) parts_->capture->close();
  PointResult result;
  result.metrics = parts_->counters.metrics({});
  // The guest's clock is not the simulation's, so no time here would mean anything.
  std::erase_if(result.metrics, [](const Metric& metric) { return metric.name.ends_with("_us"); });
  result.findings = findings();
  return result;
}

}  // namespace hcasim::scenarios
