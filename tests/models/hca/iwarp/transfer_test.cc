#include <catch2/catch.hpp>

#include "sim/random.h"
#include "tests/models/hca/iwarp/rig.h"

namespace hcasim::hca::iwarp {
namespace {

using namespace std::chrono_literals;
using fabric::Mishap;
using fabric::iwarp::Message;

// Sends, Writes and Reads of mixed sizes in both directions, each with regions of its own.
class Traffic {
 public:
  Traffic(Rig& rig, std::uint64_t seed, int count) : rig_{rig} {
    sim::Random random{seed, 0};
    for (int n = 0; n < count; ++n) {
      RigNode& from = n % 2 == 0 ? rig.a : rig.b;
      RigNode& to = n % 2 == 0 ? rig.b : rig.a;
      const auto length = static_cast<std::uint32_t>(random.below(n % 3 == 0 ? 100 : 20'000));
      const Opcode opcode =
          std::array{Opcode::send, Opcode::rdma_write, Opcode::rdma_read}.at(random.below(3));
      Move& move = moves_.emplace_back(
          Move{&from, &to, opcode, from.make_region(length), to.make_region(length)});
      move.data =
          opcode == Opcode::rdma_read ? to.bytes_of(move.remote) : from.bytes_of(move.local);
      if (opcode == Opcode::send) to.post_receive(move.remote);
    }
  }

  void post() {
    for (const Move& move : moves_)
      move.from->post_send(rdma(move.opcode, move.local, move.remote));
  }

  void check() const {
    CHECK(rig_.a.send_statuses() == Statuses(moves_.size() / 2, Status::success));
    CHECK(rig_.b.send_statuses() == Statuses(moves_.size() / 2, Status::success));
    std::size_t sends = 0;
    for (const Move& move : moves_) {
      REQUIRE((move.from->bytes_of(move.local) == move.data));
      REQUIRE((move.to->bytes_of(move.remote) == move.data));
      if (move.opcode == Opcode::send) ++sends;
    }
    CHECK(rig_.a.receives.size() + rig_.b.receives.size() == sends);
  }

 private:
  struct Move {
    RigNode* from;
    RigNode* to;
    Opcode opcode;
    Sge local;
    Sge remote;
    Data data;
  };

  Rig& rig_;
  std::vector<Move> moves_;
};

std::vector<fabric::Fault> every_mishap(double rate) {
  return {fabric::RandomFault{.mishap = Mishap::drop, .rate = rate},
          fabric::RandomFault{.mishap = Mishap::corrupt, .rate = rate},
          fabric::RandomFault{.mishap = Mishap::duplicate, .rate = rate, .delay = 3us},
          fabric::RandomFault{.mishap = Mishap::delay, .rate = rate, .delay = 20us}};
}

TEST_CASE("iWARP: a Send is cut into FPDUs that fill their segments") {
  Rig rig;
  const Sge source = rig.a.make_region(3000);
  const Sge sink = rig.b.make_region(3000);
  rig.b.post_receive(sink);
  rig.connect();
  rig.a.post_send({.opcode = Opcode::send, .solicited = true, .sges = {source}});
  rig.settle();

  const auto send = [](std::uint64_t offset, bool last) {
    return fabric::iwarp::Fpdu{
        .message = Message::solicited_send, .last = last, .offset = offset, .msn = 1};
  };
  CHECK(rig.fpdus(Message::solicited_send) ==
        std::vector{send(0, false), send(1436, false), send(2872, true)});
  CHECK(rig.frames[0].stream_size == 1460);
  REQUIRE(rig.b.receives.size() == 1);
  CHECK(rig.b.receives[0].byte_count == 3000);
  CHECK(rig.b.receives[0].solicited);
  CHECK(rig.b.bytes_of(sink) == rig.a.bytes_of(source));
}

TEST_CASE("iWARP: a long Write fills the link") {
  Rig rig;
  const Sge source = rig.a.make_region(1440 * 500);
  const Sge sink = rig.b.make_region(source.length);
  rig.connect();
  rig.a.post_send(rdma(Opcode::rdma_write, source, sink));
  rig.settle();

  std::vector<Time> departures;
  for (const Frame& frame : rig.frames) {
    if (frame.fpdu) departures.push_back(frame.time);
  }
  REQUIRE(departures.size() == 500);
  // 1538 bytes at 10 Gb/s, and then the card's next edge.
  const Time period = (departures.back() - departures.front()) / 499;
  CHECK(period == rig.a.engine.clock().align(Time{1538 * 800}));
  CHECK(rig.frames.size() == 750);
}

TEST_CASE("iWARP: no more is outstanding than the peer's window") {
  Rig rig{{.window_bytes = 8 * KiB}};
  const Sge source = rig.a.make_region(64 * KiB);
  const Sge sink = rig.b.make_region(source.length);
  rig.connect();
  rig.arm({fabric::RandomFault{.filter = {.kind = fabric::PacketKind::ack}, .rate = 1}});
  rig.a.post_send(rdma(Opcode::rdma_write, source, sink));
  rig.settle();
  CHECK(rig.fpdus(Message::write).size() == 8 * KiB / 1460);
  rig.arm({});
  rig.run_out();
  CHECK(rig.a.send_statuses() == Statuses{Status::success});
}

TEST_CASE("iWARP: no more Reads are outstanding than the peer's IRD") {
  Rig rig;
  const Sge sink = rig.a.make_region(8);
  const Sge source = rig.b.make_region(8);
  rig.connect({.ord = 9}, {.ird = 2});
  rig.arm({fabric::NthPacketFault{.filter = {.kind = fabric::PacketKind::read_response}}});
  for (int n = 0; n < 5; ++n) rig.a.post_send(rdma(Opcode::rdma_read, sink, source));
  rig.settle();
  CHECK(rig.fpdus(Message::read_request).size() == 2);
  rig.run_out();
  CHECK(rig.a.send_statuses() == Statuses(5, Status::success));
}

TEST_CASE("iWARP: three duplicate acknowledgements bring back only the lost segment") {
  Rig rig;
  const Sge source = rig.a.make_region(1440 * 20);
  const Sge sink = rig.b.make_region(source.length);
  rig.connect();
  rig.arm({fabric::NthPacketFault{.filter = {.kind = fabric::PacketKind::write}, .nth = 4}});
  rig.a.post_send(rdma(Opcode::rdma_write, source, sink));
  rig.settle();
  CHECK(rig.a.send_statuses() == Statuses{Status::success});
  CHECK(rig.fpdus(Message::write).size() == 21);
  CHECK(rig.b.bytes_of(sink) == rig.a.bytes_of(source));
}

TEST_CASE("iWARP: a Send with Invalidate invalidates once, however often it comes") {
  Rig rig;
  const Sge source = rig.a.make_region(8);
  const Sge lent = rig.b.make_region(8);
  rig.b.post_receive(rig.b.make_region(8));
  rig.connect();
  std::vector<KeyChange> changes;
  rig.b.engine.probes().key_changed.attach(
      [&](const KeyChanged& event) { changes.push_back(event.change); });
  rig.arm({fabric::NthPacketFault{Mishap::duplicate, {.kind = fabric::PacketKind::send_with_inv}}});
  rig.a.post_send(send_with_inv_of(source, lent.key));
  rig.settle();

  CHECK(rig.b.engine.counters()[Counter::duplicates_received] == 1);
  CHECK(changes == std::vector{KeyChange::invalidated_remotely});
  REQUIRE(rig.b.receive_statuses() == Statuses{Status::success});
  CHECK(rig.b.receives[0].opcode == Opcode::send_with_inv);
  CHECK(rig.b.receives[0].invalidated == lent.key);
}

TEST_CASE("iWARP: a Read with Invalidate frees its sink before it completes") {
  Rig rig;
  const Sge sink = rig.a.make_region(5000);
  const Sge source = rig.b.make_region(5000);
  rig.connect();
  std::vector<KeyChange> changes;
  rig.a.engine.probes().key_changed.attach([&](const KeyChanged& event) {
    CHECK(rig.a.sends.empty());
    CHECK(event.entry.key == sink.key);
    changes.push_back(event.change);
  });
  rig.a.post_send(rdma(Opcode::rdma_read_with_inv, sink, source));
  rig.settle();
  CHECK(changes == std::vector{KeyChange::invalidated_locally});
  CHECK(rig.a.send_statuses() == Statuses{Status::success});
  CHECK(rig.a.bytes_of(sink) == rig.b.bytes_of(source));
}

TEST_CASE("iWARP: messages in one direction are never interleaved") {
  Rig rig;
  Traffic traffic{rig, 1, 60};
  rig.connect();
  traffic.post();
  rig.settle();
  traffic.check();

  std::optional<Message> unfinished;
  for (const Frame& frame : rig.frames) {
    if (!frame.fpdu || frame.header.source != rig.a.lid) continue;
    REQUIRE(frame.fpdu->message == unfinished.value_or(frame.fpdu->message));
    unfinished = frame.fpdu->last ? std::nullopt : std::optional{frame.fpdu->message};
  }
}

TEST_CASE("iWARP: transfers survive loss, corruption, duplication and delay") {
  const std::uint64_t seed = GENERATE(range(1, 21));
  CAPTURE(seed);
  Rig rig{{.seed = seed, .window_bytes = (seed % 2 == 0 ? 4 : 256) * KiB}};
  Traffic traffic{rig, seed, 60};
  rig.connect();
  rig.arm(every_mishap(0.04));
  traffic.post();
  rig.run_out();
  traffic.check();
  CHECK(rig.a.engine.counters()[Counter::duplicates_received] > 0);
  CHECK(rig.a.events.size() + rig.b.events.size() == 0);
}

TEST_CASE("iWARP: skipping idle cycles changes nothing") {
  const auto departures = [](sim::Scheduler::Mode mode) {
    Rig rig{{.mode = mode, .window_bytes = 16 * KiB, .retransmit_timeout = 30us}};
    Traffic traffic{rig, 3, 12};
    rig.b.connections().listen(test_port);
    const auto id = rig.a.connections().connect(test_qpn, 0, {rig.b.lid, test_port}, {2, 2});
    rig.run_for(10us);
    rig.b.connections().accept(rig.b.connection_events.at(0).id, test_qpn, {2, 2});
    rig.run_for(10us);
    rig.arm(every_mishap(0.03));
    traffic.post();
    rig.run_for(500us);
    traffic.check();
    rig.a.connections().close(id.value());
    rig.run_for(20us);

    std::vector<std::int64_t> times;
    for (const Frame& frame : rig.frames) times.push_back(frame.time.count());
    for (const Completion& completion : rig.a.sends) times.push_back(completion.cycle);
    return times;
  };
  const auto skipping = departures(sim::Scheduler::Mode::skip_idle_cycles);
  CHECK(departures(sim::Scheduler::Mode::every_cycle) == skipping);
}

}  // namespace
}  // namespace hcasim::hca::iwarp
