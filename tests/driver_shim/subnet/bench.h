#pragma once

#include <deque>
#include <vector>

#include "driver_shim/subnet/manager.h"
#include "tests/driver_shim/subnet/requests.h"
#include "tests/fabric/bench.h"

namespace hcasim::subnet {

// A port with a subnet management agent, which keeps whatever else it receives.
struct AgentPort {
  AgentPort(sim::Simulation& simulation, fabric::Port& port)
      : endpoint{simulation, port, [this](const Peer& from, const Mad& mad) { take(from, mad); }} {
    reset();
  }

  void reset() {
    node = node_at(endpoint.lid());
    node.port = {};
    node.port.set<PortInfo::local_port>(1);
    node.port.set<PortInfo::state>(PortInfo::initialize);
    node.port.set<PortInfo::physical_state>(PortInfo::link_up);
    node.port.set<PortInfo::max_mtu>(5);
  }

  std::uint8_t state() const { return node.port.get<PortInfo::state>(); }

  void take(const Peer& from, const Mad& mad) {
    if (mad.get<Mad::response>()) return responses.push_back(mad);
    ++requests;
    if (deaf) return;
    Mad response = response_to(mad, Status::success);
    if (method_of(mad) == Method::set && !set(mad.data<PortInfo>()))
      response.set<Mad::status>(0x1c);
    const SubnetAttribute attribute = mad.get<Mad::subnet_attribute>();
    if (attribute == SubnetAttribute::node_info) response.set_data(node.info);
    if (attribute == SubnetAttribute::node_description) response.set_data(node.description);
    if (attribute == SubnetAttribute::port_info) response.set_data(node.port);
    if (requests != lost_response) endpoint.send(from, response);
  }

  // As the specification has it, a state is entered only from the one before.
  bool set(PortInfo wanted) {
    const std::uint8_t next = wanted.get<PortInfo::state>();
    if (stubborn || (next != 0 && next != state() + 1)) return false;
    if (next == 0) wanted.set<PortInfo::state>(state());
    node.port = wanted;
    return true;
  }

  Endpoint endpoint;
  Node node;
  std::vector<Mad> responses;
  std::uint32_t requests = 0;
  std::uint32_t lost_response = 0;  // to the request with this number
  bool deaf = false;
  bool stubborn = false;
};

// Two such ports and the manager, on one switch.
struct ManagedBench {
  static constexpr Lid manager_lid{3};

  ManagedBench() {
    for (std::size_t node = 0; node < 2; ++node) ports.emplace_back(simulation, network.port(node));
  }

  // Returns when the manager has done all that needs no timeout.
  void link_up(Lid port) {
    network.port(raw(port) - 1).announce_link_up();
    simulation.scheduler.run_until(simulation.now() + Manager::start_delay +
                                   Manager::first_timeout / 2);
  }

  void activate_both() {
    link_up(first_port);
    link_up(second_port);
  }

  // From the first port. Returns what comes back.
  std::vector<Mad> send(Interface interface, const Mad& mad) {
    ports[0].responses.clear();
    ports[0].endpoint.send({interface, manager_lid, raw(interface)}, mad);
    simulation.scheduler.settle();
    return ports[0].responses;
  }
  std::vector<Mad> ask(const SaMad& request) {
    return send(Interface::general_services, request.common());
  }

  sim::Simulation simulation;
  fabric::Network network{simulation, fabric::test_fabric(fabric::Topology::single_switch), 3, 1};
  Manager manager{simulation, network};
  std::deque<AgentPort> ports;
};

}  // namespace hcasim::subnet
