#include "driver_shim/cm/connect.h"
#include "driver_shim/cm/manager.h"
#include "tests/support/bench.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;

// Node a connects to node b.
struct CmBench : Bench {
  static constexpr cm::Port port = 3260;

  CmBench() {
    run([this] {
      const cm::Config config{.response_timeout = 8, .max_retries = 3};
      client = cm::make_manager(simulation, *a.device, config);
      server = cm::make_manager(simulation, *b.device, config);
      ends.emplace(Ends{make_end(a), make_end(b)});
      require(server->listen(port), "listen");
    });
    record_packets();
  }

  void dial(const cm::Offer& offer = {}, cm::Port to = port) {
    outgoing = &cm::connect(*client, ends->a.qp, {b.lid, to}, offer);
  }

  void answer(const cm::Offer& offer = {}) {
    incoming = server->next_request(port);
    REQUIRE(cm::accept(*server, *incoming, ends->b.qp, offer) == Errno::ok);
  }

  void exchange_messages() const {
    for (const Ends& pair : {*ends, Ends{ends->b, ends->a}}) {
      pair.b.post_receive({});
      CHECK(pair.a.complete({}).status == Status::success);
      CHECK(pair.b.next().status == Status::success);
    }
  }

  void strike(fabric::Mishap mishap, Lid from, std::uint64_t nth) {
    const fabric::Fault fault = fabric::NthPacketFault{mishap, {.from = from}, nth};
    network.arm_faults({&fault, 1});
  }

  // The low byte of each MAD's attribute: 10 REQ, 12 REJ, 13 REP, 14 RTU, 15 DREQ, 16 DREP, 17
  // SIDR_REQ.
  std::vector<int> messages() const {
    std::vector<int> attributes;
    for (const SeenPacket& packet : packets) {
      if (packet.headers.dest_qp == 1) attributes.push_back(packet.payload.at(17));
    }
    return attributes;
  }

  std::unique_ptr<cm::Manager> client;
  std::unique_ptr<cm::Manager> server;
  std::optional<Ends> ends;
  const cm::Connection* outgoing = nullptr;
  const cm::Connection* incoming = nullptr;
};

TEST_CASE_METHOD(CmBench, "the CM carries private data both ways, and agrees on the QPs") {
  const cm::PrivateData question(56, 0x5a);
  cm::PrivateData reply{1, 2, 3};
  run({[&] { dial({.private_data = question, .path_mtu = 1024}); },
       [&] { answer({.private_data = reply, .responder_resources = 4, .initiator_depth = 2}); }});
  CHECK(messages() == std::vector{0x10, 0x13, 0x14});
  CHECK(incoming->peer.private_data == question);
  reply.resize(196);
  CHECK(outgoing->peer.private_data == reply);
  run([&] {
    const QpAttributes active = *ends->a.qp.query();
    CHECK(active.max_rd_atomic == 4);
    CHECK(active.max_dest_rd_atomic == 2);
    CHECK(ends->b.qp.query()->path_mtu == 1024U);
    exchange_messages();
  });
}

TEST_CASE_METHOD(CmBench, "the CM refuses private data that does not fit") {
  run([&] {
    const cm::Offer offer{.private_data = cm::PrivateData(57)};
    CHECK(client->request({b.lid, port}, Service::rc, ends->a.qp.number(), offer).error() ==
          Errno::einval);
  });
  CHECK(messages().empty());
}

TEST_CASE_METHOD(CmBench, "a rejection gives its reason and its private data") {
  run({[&] { dial(); },
       [&] { require(server->reject(*server->next_request(port), {7}), "reject"); }});
  CHECK(messages() == std::vector{0x10, 0x12});
  CHECK(cm::outcome(*outgoing) == Errno::econnrefused);
  CHECK(outgoing->reject_reason == cm::RejectReason::consumer);
  CHECK(outgoing->peer.private_data.at(0) == 7);

  run([&] { dial({}, port + 1); });
  CHECK(outgoing->reject_reason == cm::RejectReason::invalid_service_id);
}

TEST_CASE_METHOD(CmBench, "one connection comes of a handshake with a lost or doubled message") {
  const auto mishap = GENERATE(fabric::Mishap::drop, fabric::Mishap::duplicate);
  const int step = GENERATE(0, 1, 2);
  strike(mishap, step == 1 ? b.lid : a.lid, step == 2 ? 2 : 1);
  run({[&] { dial(); }, [&] { answer(); }});
  CHECK(outgoing->state == cm::State::established);
  CHECK(incoming->state == cm::State::established);
  if (mishap == fabric::Mishap::drop) CHECK(messages().size() > 3);
  run([&] {
    CHECK(server->next_request(port, sim::now() + 10ms) == nullptr);
    exchange_messages();
  });
}

TEST_CASE_METHOD(CmBench, "a request that nobody hears times out after its retries") {
  const fabric::Fault fault = fabric::LinkDownFault{};
  network.arm_faults({&fault, 1});
  run([&] { dial(); });
  CHECK(cm::outcome(*outgoing) == Errno::etimedout);
  CHECK(messages() == std::vector{0x10, 0x10, 0x10, 0x10});
}

TEST_CASE_METHOD(CmBench, "disconnecting flushes the QP and tells the peer, despite a lost reply") {
  run({[&] { dial(); }, [&] { answer(); }});
  packets.clear();
  strike(fabric::Mishap::drop, b.lid, 1);
  run([&] {
    ends->a.post_receive({});
    CHECK(cm::disconnect(*client, *outgoing, ends->a.qp) == Errno::ok);
    CHECK(ends->a.next().status == Status::wr_flush_err);
  });
  CHECK(messages() == std::vector{0x15, 0x16, 0x15, 0x16});
  CHECK(outgoing->state == cm::State::disconnected);
  CHECK(incoming->state == cm::State::disconnected);
}

TEST_CASE_METHOD(CmBench, "a lookup whose reply is lost is answered again, and reported once") {
  strike(fabric::Mishap::drop, b.lid, 1);
  run({[&] {
         outgoing = require(client->request({b.lid, port}, Service::ud, {}, {}), "look up");
         client->wait_while(*outgoing, cm::State::request_sent);
       },
       [&] {
         require(server->reply(*server->next_request(port), Qpn{77}, {.qkey = 5}), "reply");
         CHECK(server->next_request(port, sim::now() + 10ms) == nullptr);
       }});
  CHECK(std::ranges::count(messages(), 0x17) == 2);
  CHECK(outgoing->state == cm::State::established);
  CHECK(outgoing->peer_qpn == Qpn{77});
  CHECK(outgoing->peer.qkey == 5);
}

TEST_CASE_METHOD(CmBench, "the CM carries XRC and IPv6 addresses") {
  const cm::Ip ip{6, {0xfd, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
  run([&] {
    outgoing = require(client->request({b.lid, port, ip}, Service::xrc, Qpn{66}, {}, {.port = 9}),
                       "request");
    incoming = server->next_request(port);
    require(server->reply(*incoming, Qpn{77}, {}), "reply");
    client->wait_while(*outgoing, cm::State::request_sent);
  });
  CHECK(incoming->service == Service::xrc);
  CHECK(incoming->local_address.ip == ip);
  CHECK(incoming->peer_address.port == 9);
  CHECK(outgoing->peer_qpn == Qpn{77});
}

}  // namespace
}  // namespace hcasim::test
