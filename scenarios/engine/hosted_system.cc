#include "scenarios/engine/hosted_system.h"

#include <netinet/in.h>

#include <vector>

#include "driver_shim/hosting/devices.h"
#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/server.h"
#include "driver_shim/verbs/device.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

std::vector<hosting::HostedNode> hosted_nodes(System& system) {
  std::vector<hosting::HostedNode> nodes;
  for (std::uint32_t index = 0; const NodeSpec& spec : system.scenario().nodes) {
    const Node& node = system.node(NodeIndex{index});
    nodes.push_back({.device_name = spec.preset->device_name(index),
                     .address = INADDR_LOOPBACK + index,
                     .host = &node.host(),
                     .driver = &node.device().driver(),
                     .cm = &node.cm()});
    ++index;
  }
  return nodes;
}

}  // namespace

struct HostedSystem::Parts {
  Parts(const Scenario& scenario, const HostingOptions& options)
      : system{scenario, {.pcap = options.pcap}} {
    system.key_historian().narrate_to(options.explain);
    system.begin_hosting();
    nodes = hosted_nodes(system);
    // The programs share one machine, whose processor is the first node's.
    server = std::make_unique<hosting::Server>(
        system.simulation(), hosting::ServerOptions{.folder = options.folder,
                                                    .cpu = scenario.nodes.front().config.cpu,
                                                    .timed = options.timed,
                                                    .warn = options.warn});
    hosting::add_devices(system.simulation(), *server, nodes);
  }

  System system;
  std::vector<hosting::HostedNode> nodes;
  std::unique_ptr<hosting::Server> server;
};

HostedSystem::HostedSystem(const Scenario& scenario, const HostingOptions& options)
    : parts_{std::make_unique<Parts>(scenario, options)} {}

HostedSystem::~HostedSystem() = default;

hosting::Server& HostedSystem::server() { return *parts_->server; }

PointResult HostedSystem::finish() {
  parts_->system.end_hosting();
  PointResult result = parts_->system.result();
  result.notes = parts_->system.describe_idle_faults();
  return result;
}

}  // namespace hcasim::scenarios
