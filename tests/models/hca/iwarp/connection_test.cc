#include <catch2/catch.hpp>

#include "models/hca/iwarp/failures.h"
#include "tests/models/hca/iwarp/rig.h"

namespace hcasim::hca::iwarp {
namespace {

using namespace std::chrono_literals;
using enum ConnectionEvent::Kind;

// Each frame as its sender, its flags and how much of the stream it holds.
std::string dialogue(const Rig& rig) {
  std::string text;
  for (const Frame& frame : rig.frames) {
    text += frame.header.source == rig.a.lid ? " a" : " b";
    if (frame.header.syn) text += "S";
    if (frame.header.fin) text += "F";
    if (frame.header.reset) text += "R";
    if (frame.stream_size != 0) text += std::to_string(frame.stream_size);
  }
  return text;
}

TEST_CASE("iWARP: a connection opens with TCP's handshake, MPA's frames and an empty Read") {
  Rig rig;
  rig.request({.ird = 3, .ord = 9, .private_data = {1, 2, 3}});
  CHECK(dialogue(rig) == " aS bS a a27 b");
  REQUIRE(rig.b.heard() == Kinds{requested});
  const ConnectionEvent request = rig.b.connection_events[0];
  CHECK(request.local == Endpoint{rig.b.lid, test_port});
  CHECK(request.remote == Endpoint{rig.a.lid, 49152});
  CHECK(request.peer.ird == 3);
  CHECK(request.peer.ord == 9);
  CHECK(request.peer.private_data == Data{1, 2, 3});
  CHECK(rig.a.state() == QpState::init);

  rig.frames.clear();
  rig.accept({.ird = 2, .ord = 8, .private_data = Data(max_private_data, 7)});
  CHECK(dialogue(rig) == " b532 a a52 b b20 a");
  CHECK(rig.b.heard() == Kinds{requested, established});
  REQUIRE(rig.a.heard() == Kinds{established});
  const Offer& reply = rig.a.connection_events[0].peer;
  CHECK(reply.ird == 2);
  CHECK(reply.ord == 3);
  CHECK(reply.private_data == Data(max_private_data, 7));
  CHECK(rig.a.state() == QpState::rts);
  CHECK(rig.b.state() == QpState::rts);
  CHECK(rig.a.sends.empty());
}

TEST_CASE("iWARP: the side that accepts sends nothing before the first FPDU") {
  Rig rig;
  const Sge source = rig.b.make_region(8);
  rig.a.post_receive(rig.a.make_region(8));
  rig.request();
  rig.arm({fabric::NthPacketFault{.filter = {.kind = fabric::PacketKind::read_request}}});
  rig.accept();
  rig.b.post_send(send_of(source));
  rig.settle();
  CHECK(rig.fpdus(fabric::iwarp::Message::send).empty());
  rig.run_out();
  CHECK(rig.a.receive_statuses() == Statuses{Status::success});
}

TEST_CASE("iWARP: a card's connection to itself stays off the wire") {
  Rig rig;
  RigNode& node = rig.a;
  const Qpn other{6};
  node.renew_qp(other);
  const Sge source = node.make_region(64 * KiB);
  const Sge sink = node.make_region(source.length);
  node.connections().listen(test_port);
  node.connections().connect(test_qpn, 0, {node.lid, test_port}, {});
  rig.settle();
  REQUIRE(node.connections().accept(node.connection_events.at(0).id, other, {}));
  rig.settle();
  node.post_send(rdma(Opcode::rdma_read, sink, source));
  rig.settle();
  CHECK(node.send_statuses() == Statuses{Status::success});
  CHECK(node.bytes_of(sink) == node.bytes_of(source));
  CHECK(rig.frames.empty());
}

TEST_CASE("iWARP: a rejection carries private data, and the QP can try again") {
  Rig rig;
  rig.request();
  REQUIRE(rig.b.connections().reject(rig.b.connection_events[0].id, Data{9, 8}));
  rig.settle();
  REQUIRE(rig.a.heard() == Kinds{rejected});
  CHECK(rig.a.connection_events[0].peer.private_data == Data{9, 8});
  CHECK(rig.b.heard() == Kinds{requested});
  rig.connect();
}

TEST_CASE("iWARP: a port with no listener refuses, and a missing node times out") {
  Rig rig;
  rig.a.connections().connect(test_qpn, 0, {rig.b.lid, 1}, {});
  rig.settle();
  CHECK(dialogue(rig) == " aS bR");
  rig.a.connections().connect(test_qpn, 0, {Lid{9}, 1}, {});
  rig.run_out();
  CHECK(rig.a.heard() == Kinds{refused, timed_out});
  CHECK(rig.a.state() == QpState::init);
  CHECK(rig.a.events.empty());
}

TEST_CASE("iWARP: calls that make no sense are refused") {
  Rig rig;
  Connections& connections = rig.a.connections();
  const Endpoint peer{rig.b.lid, test_port};
  CHECK(connections.listen(1));
  CHECK_FALSE(connections.listen(1));
  CHECK_FALSE(connections.connect(Qpn{99}, 0, peer, {}));
  CHECK_FALSE(connections.connect(test_qpn, 0, peer, {.private_data = Data(max_private_data + 1)}));
  CHECK_FALSE(connections.accept(ConnectionId{7}, test_qpn, {}));
  const ConnectionId id = rig.request();
  CHECK_FALSE(connections.connect(test_qpn, 0, peer, {}));
  CHECK_FALSE(connections.reject(id, {}));
}

TEST_CASE("iWARP: a request that is withdrawn cannot be accepted") {
  Rig rig;
  rig.a.connections().abort(rig.request());
  rig.settle();
  REQUIRE(rig.b.heard() == Kinds{requested, reset});
  CHECK_FALSE(rig.b.connections().accept(rig.b.connection_events[0].id, test_qpn, {}));
}

TEST_CASE("iWARP: closing lets what has started finish, and then flushes both sides") {
  Rig rig;
  const Sge source = rig.a.make_region(64 * KiB);
  const Sge sink = rig.b.make_region(64 * KiB);
  rig.b.post_receive(sink);
  rig.b.post_receive(sink);
  const ConnectionId id = rig.connect();
  rig.a.post_send(send_of(source));
  rig.a.post_send(send_of(source));
  rig.run_for(5us);
  rig.a.connections().close(id);
  rig.run_out();

  const Statuses one_of_two{Status::success, Status::wr_flush_err};
  CHECK(rig.a.send_statuses() == one_of_two);
  CHECK(rig.b.receive_statuses() == one_of_two);
  CHECK(rig.b.bytes_of(sink) == rig.a.bytes_of(source));
  CHECK(rig.a.heard() == Kinds{closed});
  CHECK(rig.b.heard() == Kinds{closed});
  CHECK_THAT(dialogue(rig), !Catch::Contains("R"));
}

TEST_CASE("iWARP: both sides may close at once, and the ports can then be used again") {
  Rig rig;
  rig.b.connections().listen(test_port);
  for (int round = 0; round < 2; ++round) {
    const auto id = rig.a.connections().connect(test_qpn, 1000, {rig.b.lid, test_port}, {});
    REQUIRE(id);
    rig.settle();
    rig.accept();
    rig.a.connections().close(*id);
    rig.b.connections().close(rig.b.connection_events.back().id);
    rig.settle();
    CHECK(rig.a.state() == QpState::error);
    rig.a.renew_qp();
    rig.b.renew_qp();
  }
  CHECK(rig.a.heard() == Kinds{established, closed, established, closed});
  CHECK_THAT(dialogue(rig), !Catch::Contains("R"));
}

TEST_CASE("iWARP: a QP that is moved to ERR or RESET resets its connection") {
  Rig rig;
  rig.connect();
  const QpState state = GENERATE(QpState::error, QpState::reset);
  rig.a.engine.modify_qp(test_qpn, state, {});
  rig.settle();
  CHECK(dialogue(rig) == " aR");
  CHECK(rig.a.state() == state);
  CHECK(rig.b.state() == QpState::error);
  CHECK(rig.b.heard() == Kinds{reset});
}

TEST_CASE("iWARP: opening and closing survive the loss or the repeat of any one frame") {
  const fabric::Mishap mishap = GENERATE(fabric::Mishap::drop, fabric::Mishap::duplicate);
  const std::uint64_t nth = GENERATE(range(1, 16));
  CAPTURE(mishap, nth);
  Rig rig;
  rig.arm({fabric::NthPacketFault{.mishap = mishap, .nth = nth}});
  const ConnectionId id = rig.request();
  rig.run_out();
  rig.accept();
  rig.run_out();
  rig.a.connections().close(id);
  rig.run_out();
  CHECK(rig.network.packets_matched(0) >= nth);
  CHECK(rig.a.heard() == Kinds{established, closed});
  CHECK(rig.b.heard() == Kinds{requested, established, closed});
}

TEST_CASE("iWARP: the retransmission timeout doubles, until TCP gives up") {
  Rig rig{{.retransmit_limit = 3}};
  const Sge source = rig.a.make_region(8);
  rig.connect();
  rig.arm({fabric::LinkDownFault{}});
  rig.a.post_send(send_of(source));
  rig.run_out();

  REQUIRE(dialogue(rig) == " a32 a32 a32 a32 aR");
  for (int n = 0; n < 4; ++n) {
    const Time gap = rig.frames[n + 1].time - rig.frames[n].time;
    CHECK(std::chrono::floor<std::chrono::microseconds>(gap).count() == 1000 << n);
  }
  CHECK(rig.a.send_statuses() == Statuses{Status::retry_exc_err});
  CHECK(rig.a.heard() == Kinds{timed_out});
  REQUIRE(rig.a.events.size() == 1);
  CHECK(failure_in(rig.a.events[0].cause).reason == Failure::Reason::timed_out);
}

TEST_CASE("iWARP: a card that has failed is silent, and its peer times out") {
  Rig rig;
  const bool was_connected = GENERATE(false, true);
  if (was_connected) rig.connect();
  rig.b.connections().listen(test_port);
  rig.b.engine.arm_faults(std::vector<Fault>{FatalFault{}});
  rig.run_for(1us);
  if (was_connected) {
    rig.a.post_send(send_of(rig.a.make_region(8)));
  } else {
    REQUIRE(rig.a.connections().connect(test_qpn, 0, {rig.b.lid, test_port}, {}));
  }
  rig.run_out();
  CHECK_THAT(dialogue(rig), Catch::Contains("a") && !Catch::Contains("b"));
  CHECK(rig.a.heard().back() == timed_out);
  if (was_connected) CHECK(rig.a.send_statuses() == Statuses{Status::retry_exc_err});
}

}  // namespace
}  // namespace hcasim::hca::iwarp
