#include "driver_shim/verbs/specs.h"
#include "tests/driver_shim/subnet/bench.h"

namespace hcasim::subnet {
namespace {

constexpr Time long_enough = std::chrono::seconds{200};

TEST_CASE_METHOD(ManagedBench, "a port whose link comes up is made active, and then all is quiet") {
  link_up(second_port);
  CHECK(ports[0].requests == 0);
  CHECK(ports[1].state() == PortInfo::active);
  CHECK(ports[1].node.lid() == second_port);
  CHECK(ports[1].node.port.get<PortInfo::sm_lid>() == manager_lid);
  CHECK(simulation.scheduler.next_event() == never);
}

TEST_CASE_METHOD(ManagedBench, "a driver has time to finish loading before the first SMP") {
  network.port(0).announce_link_up();
  simulation.scheduler.run_until(Manager::start_delay);
  CHECK(ports[0].requests == 0);
}

TEST_CASE_METHOD(ManagedBench, "a port that is reset becomes active again, in no groups") {
  activate_both();
  REQUIRE(status_of(ask(sa_request(Method::set, founding(first_port, all_hosts))).at(0)) ==
          Status::success);
  ports[0].reset();
  link_up(first_port);
  CHECK(ports[0].state() == PortInfo::active);
  CHECK(status_of(ask(sa_request(Method::get, membership(first_port, all_hosts))).at(0)) ==
        Status::no_records);
  CHECK(status_of(ask(sa_request(Method::get, path_query(first_port, second_port))).at(0)) ==
        Status::success);
}

TEST_CASE_METHOD(ManagedBench, "activation survives the loss of any response") {
  ports[0].lost_response = GENERATE(range(1U, 7U));
  link_up(first_port);
  simulation.scheduler.run_until(long_enough);
  CHECK(ports[0].requests > 6);
  CHECK(ports[0].state() == PortInfo::active);
}

TEST_CASE_METHOD(ManagedBench, "the manager waits for a port whose driver is not yet listening") {
  ports[0].deaf = true;
  link_up(first_port);
  simulation.scheduler.run_until(std::chrono::seconds{10});
  ports[0].deaf = false;
  simulation.scheduler.run_until(long_enough);
  CHECK(ports[0].state() == PortInfo::active);
}

TEST_CASE_METHOD(ManagedBench, "the manager gives up on a deaf port, and on one that refuses") {
  ports[0].deaf = true;
  ports[1].stubborn = true;
  activate_both();
  simulation.scheduler.run_until(long_enough);
  CHECK(ports[0].requests == Manager::max_tries);
  CHECK(ports[1].requests == Manager::max_requests);
  CHECK(simulation.scheduler.next_event() == never);
  CHECK(status_of(ask(sa_request(Method::get, path_query(manager_lid, second_port))).at(0)) ==
        Status::no_records);
}

TEST_CASE_METHOD(ManagedBench, "the manager's own port can be asked, but not changed") {
  Mad request = Activation::start();
  request.set<Mad::subnet_attribute>(SubnetAttribute::port_info);
  const auto answer = [&] { return send(Interface::subnet_management, request).at(0); };
  CHECK(answer().data<PortInfo>().get<PortInfo::lid>() == manager_lid);
  request.set<Mad::method>(raw(Method::set));
  CHECK(status_of(answer()) == Status::unsupported_attribute);
  request.set<Mad::class_version>(9);
  CHECK(status_of(answer()) == Status::bad_version);
}

TEST_CASE_METHOD(ManagedBench, "only a whole MAD, with the right keys and lane, is answered") {
  fabric::ib::Headers headers{.destination = manager_lid,
                              .source = first_port,
                              .transport = fabric::ib::Transport::ud,
                              .dest_qp = 1,
                              .qkey = verbs::general_services_qkey,
                              .source_qp = 1};
  std::uint32_t size = Mad::size;
  bool corrupt = false;
  std::size_t answers = 0;
  SECTION("a good one") { answers = 1; }
  SECTION("one from a limited member") {
    headers.pkey = 0x7fff;
    answers = 1;
  }
  SECTION("of another size") { size = GENERATE(0U, 24U, 255U, 260U); }
  SECTION("corrupt") { corrupt = true; }
  SECTION("with another Q_Key") { headers.qkey = 1; }
  SECTION("with another P_Key") { headers.pkey = 0x8001; }
  SECTION("for another QP") { headers.dest_qp = GENERATE(0U, 2U); }
  SECTION("on the management lane") { headers.virtual_lane = 15; }
  SECTION("over RC") { headers.transport = fabric::ib::Transport::rc; }
  SECTION("to a group") { headers.destination = fabric::first_multicast_lid; }
  SECTION("from a group") { headers.source = fabric::first_multicast_lid; }

  const sim::BufferRef payload = simulation.buffers.take();
  sa_request(Method::get, SaAttribute::class_port_info).store(payload->bytes());
  fabric::Packet packet = fabric::ib::encode(headers, payload, size);
  packet.corrupt = corrupt;
  std::size_t sent = 0;
  network.sent().attach(
      [&](const fabric::PacketSent& event) { sent += event.from == manager_lid; });
  network.port(0).send(packet);
  simulation.scheduler.settle();
  CHECK(sent == answers);
}

}  // namespace
}  // namespace hcasim::subnet
