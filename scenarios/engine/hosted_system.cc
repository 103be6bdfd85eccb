#include "scenarios/engine/hosted_system.h"

#include <fmt/format.h>
#include <netinet/in.h>

#include <map>
#include <vector>

#include "driver_shim/hosting/devices.h"
#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/server.h"
#include "driver_shim/verbs/device.h"
#include "scenarios/engine/idle_faults.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

// A note for each fault, in the scenario's order, that stays until the fault strikes.
using IdleVerbFaults = std::map<std::size_t, std::string>;

std::vector<hosting::VerbFault> watch_verb_faults(const NodeSpec& node, IdleVerbFaults& idle) {
  std::vector<hosting::VerbFault> faults = node.verb_faults;
  for (hosting::VerbFault& fault : faults) {
    const std::size_t number = idle.size();
    idle[number] = fmt::format(
        "The fault 'fail_verb' with nth {} never struck: there were fewer calls of {} on {}.",
        fault.nth, fault.verb ? sim::name_of(*fault.verb) : "verbs", node.name);
    fault.on_strike = [&idle, number] { idle.erase(number); };
  }
  return faults;
}

std::vector<hosting::HostedNode> hosted_nodes(System& system, IdleVerbFaults& idle) {
  std::vector<hosting::HostedNode> nodes;
  for (std::uint32_t index = 0; const NodeSpec& spec : system.scenario().nodes) {
    const Node& node = system.node(NodeIndex{index});
    nodes.push_back({.device_name = spec.preset->device_name(index),
                     .address = INADDR_LOOPBACK + index,
                     .host = &node.host(),
                     .driver = &node.device().driver(),
                     .cm = &node.cm(),
                     .verb_faults = watch_verb_faults(spec, idle)});
    ++index;
  }
  return nodes;
}

}  // namespace

struct HostedSystem::Parts {
  Parts(const Scenario& scenario, const HostingOptions& options)
      : system{scenario, {.check = options.check, .pcap = options.pcap}} {
    system.key_historian().narrate_to(options.explain);
    system.boot();
    nodes = hosted_nodes(system, idle_verb_faults);
    // The programs share one machine, whose processor is the first node's.
    server = std::make_unique<hosting::Server>(
        system.simulation(), hosting::ServerOptions{.folder = options.folder,
                                                    .cpu = scenario.nodes.front().config.cpu,
                                                    .timed = options.timed,
                                                    .warn = options.warn});
    hosting::add_devices(system.simulation(), *server, nodes);
    system.begin_hosting();
  }

  System system;
  IdleVerbFaults idle_verb_faults;
  std::vector<hosting::HostedNode> nodes;
  std::unique_ptr<hosting::Server> server;
};

HostedSystem::HostedSystem(const Scenario& scenario, const HostingOptions& options)
    : parts_{std::make_unique<Parts>(scenario, options)} {}

HostedSystem::~HostedSystem() = default;

hosting::Server& HostedSystem::server() { return *parts_->server; }

const std::vector<checker::Finding>& HostedSystem::findings() {
  return parts_->system.checker().findings();
}

PointResult HostedSystem::finish() {
  parts_->system.end_hosting();
  PointResult result = parts_->system.result();
  result.notes = describe_idle_faults(parts_->system);
  for (const auto& [number, note] : parts_->idle_verb_faults) result.notes.push_back(note);
  return result;
}

}  // namespace hcasim::scenarios
