#include "driver_shim/cm/connect.h"
#include "tests/support/bench.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;

// Node a connects to node b.
struct MpaBench : Bench {
  static constexpr cm::Port port = 3260;

  MpaBench() : Bench{presets::x722()} {
    run([this] {
      client = cm::make_manager(simulation, *a.device);
      server = cm::make_manager(simulation, *b.device);
      ends.emplace(Ends{make_end(a), make_end(b)});
      require(server->listen(port), "listen");
    });
  }

  void dial(const cm::Offer& offer = {}, cm::Port to = port) {
    outgoing = &cm::connect(*client, ends->a.qp, {b.lid, to}, offer);
  }

  void answer(const cm::Offer& offer = {}) {
    incoming = server->next_request(port);
    REQUIRE(cm::accept(*server, *incoming, ends->b.qp, offer) == Errno::ok);
  }

  std::unique_ptr<cm::Manager> client;
  std::unique_ptr<cm::Manager> server;
  std::optional<Ends> ends;
  const cm::Connection* outgoing = nullptr;
  const cm::Connection* incoming = nullptr;
};

TEST_CASE_METHOD(MpaBench, "the iWARP CM carries private data unpadded, and depths within limits") {
  const cm::PrivateData question(508, 0x5a);
  const cm::PrivateData reply{1, 2, 3};
  run({[&] { dial({.private_data = question, .responder_resources = 200, .initiator_depth = 0}); },
       [&] { answer({.private_data = reply, .responder_resources = 4, .initiator_depth = 2}); }});
  CHECK(incoming->peer.private_data == question);
  CHECK(incoming->peer.responder_resources == 63);
  CHECK(incoming->peer.initiator_depth == 1);
  CHECK(incoming->peer_address.port == outgoing->local_address.port);
  CHECK(outgoing->peer.private_data == reply);
  CHECK(outgoing->peer.initiator_depth == 2);
  run([&] {
    ends->a.post_receive({});
    CHECK(ends->b.complete({}).status == Status::success);
    CHECK(ends->a.next().status == Status::success);
  });
}

TEST_CASE_METHOD(MpaBench, "the iWARP CM refuses what TCP and MPA cannot carry") {
  run([&] {
    const Qpn qpn = ends->a.qp.number();
    const cm::Offer too_long{.private_data = cm::PrivateData(509)};
    CHECK(client->request({b.lid, port}, Service::rc, qpn, too_long).error() == Errno::einval);
    CHECK(client->request({b.lid, port}, Service::ud, qpn, {}).error() == Errno::eopnotsupp);
    CHECK(server->listen(port) == Errno::eaddrinuse);
    CHECK(server->listen(port, cm::PortSpace::udp, {}) == Errno::eopnotsupp);
  });
}

TEST_CASE_METHOD(MpaBench, "an iWARP QP that was turned away can dial again") {
  run([&] { dial({}, port + 1); });
  CHECK(outgoing->reject_reason == cm::RejectReason::invalid_service_id);

  run({[&] { dial(); },
       [&] { require(server->reject(*server->next_request(port), {7}), "reject"); }});
  CHECK(cm::outcome(*outgoing) == Errno::econnrefused);
  CHECK(outgoing->reject_reason == cm::RejectReason::consumer);
  CHECK(outgoing->peer.private_data == cm::PrivateData{7});

  run({[&] { dial(); }, [&] { answer(); }});
  CHECK(outgoing->state == cm::State::established);
}

TEST_CASE_METHOD(MpaBench, "an iWARP listener that stops rejects the requests that wait") {
  run({[&] { dial(); },
       [&] {
         sim::sleep_for(100us);
         server->stop_listening(port);
       }});
  CHECK(outgoing->reject_reason == cm::RejectReason::consumer);
}

TEST_CASE_METHOD(MpaBench, "an iWARP request that nobody hears times out") {
  const fabric::Fault fault = fabric::LinkDownFault{};
  network.arm_faults({&fault, 1});
  run([&] { dial(); });
  CHECK(cm::outcome(*outgoing) == Errno::etimedout);
}

TEST_CASE_METHOD(MpaBench, "disconnecting on iWARP flushes both QPs") {
  run({[&] { dial(); }, [&] { answer(); }});
  run([&] {
    ends->a.post_receive({});
    ends->b.post_receive({});
    CHECK(cm::disconnect(*client, *outgoing, ends->a.qp) == Errno::ok);
    CHECK(ends->a.next().status == Status::wr_flush_err);
    CHECK(ends->b.next().status == Status::wr_flush_err);
    server->wait_while(*incoming, cm::State::established);
    CHECK(cm::disconnect(*server, *incoming, ends->b.qp) == Errno::ok);
  });
  CHECK(outgoing->state == cm::State::disconnected);
  CHECK(incoming->state == cm::State::disconnected);
}

}  // namespace
}  // namespace hcasim::test
