#include <catch2/catch.hpp>

#include "tests/fabric/bench.h"

namespace hcasim::fabric {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<std::uint32_t>;
using Faults = std::vector<Fault>;

TEST_CASE("a fault strikes the nth packet") {
  const auto [mishap, expected] = GENERATE(table<Mishap, Numbers>({
      {Mishap::drop, {1, 3}},
      {Mishap::corrupt, {1, 2, 3}},
      {Mishap::duplicate, {1, 2, 2, 3}},
      {Mishap::delay, {1, 3, 2}},
  }));
  Bench bench{Topology::single_switch, 2};
  std::vector<std::optional<Mishap>> observed;
  bench.network.sent().attach([&](const PacketSent& sent) { observed.push_back(sent.mishap); });
  const Time delay = mishap == Mishap::delay ? 5us : 0us;
  bench.network.arm_faults(Faults{NthPacketFault{mishap, {}, 2, delay}});
  bench.send(0, 1, 72, 2);
  bench.simulation.scheduler.run_until(1us);
  bench.send(0, 1, 72);
  bench.run();

  CHECK(bench.numbers_at(1) == expected);
  CHECK(observed == decltype(observed){{}, mishap, {}});
  const std::vector<Arrival>& arrivals = bench.nodes[1].arrivals;
  CHECK(arrivals.at(1).corrupt == (mishap == Mishap::corrupt));
  if (mishap == Mishap::delay) CHECK(arrivals.at(2).time == arrivals[0].time + 100ns + delay);
}

TEST_CASE("a fault counts only matching packets, from when it is armed") {
  Bench bench{Topology::single_switch, 3};
  bench.send(0, 1, 0);
  bench.run();
  bench.network.arm_faults(
      Faults{NthPacketFault{.filter = {.from = lid_of_node(0), .to = lid_of_node(1)}, .nth = 2}});
  bench.send(2, 1, 0);
  bench.send(0, 2, 0);
  bench.send(0, 1, 0, 3);
  bench.run();
  CHECK(bench.numbers_at(1) == Numbers{1, 2, 4, 6});
  CHECK(bench.numbers_at(2) == Numbers{3});
}

TEST_CASE("each packet is of one kind") {
  using enum ib::Operation;
  const std::vector<std::pair<PacketKind, ib::Headers>> packets{
      {PacketKind::send, {.operation = send}},
      {PacketKind::send_with_inv, {.operation = send, .invalidate_key = 1}},
      {PacketKind::write, {.operation = write, .immediate = 1}},
      {PacketKind::read_request, {.operation = read_request}},
      {PacketKind::read_response, {.operation = read_response}},
      {PacketKind::atomic, {.operation = fetch_add}},
      {PacketKind::atomic, {.operation = compare_swap}},
      {PacketKind::ack, {.operation = ack, .syndrome = ib::ack_syndrome()}},
      {PacketKind::ack, {.operation = atomic_ack, .syndrome = ib::ack_syndrome()}},
      {PacketKind::nak, {.operation = ack, .syndrome = ib::rnr_syndrome(1)}},
      {PacketKind::nak, {.operation = ack, .syndrome = 0x60}},
  };
  for (const auto& dropped : names(PacketKind{})) {
    Bench bench{Topology::direct, 2};
    bench.network.arm_faults(Faults{RandomFault{.filter = {.kind = dropped.value}, .rate = 1}});
    Numbers expected;
    for (const auto& [kind, headers] : packets) {
      bench.nodes[0].queue(bench.make(0, 1, 0, headers));
      if (kind != dropped.value) expected.push_back(bench.packets_made);
    }
    bench.run();
    CHECK(bench.numbers_at(1) == expected);
  }
}

TEST_CASE("random loss follows its rate and its seed") {
  const auto survivors = [](std::uint64_t seed) {
    Bench bench{Topology::direct, 2, seed};
    bench.network.arm_faults(Faults{RandomFault{.rate = 0.25}});
    bench.send(0, 1, 0, 4000);
    bench.run();
    return bench.numbers_at(1);
  };
  CHECK(survivors(1).size() == Approx(3000).margin(110));  // four standard deviations
  CHECK(survivors(1) == survivors(1));
  CHECK(survivors(1) != survivors(2));
}

TEST_CASE("a link that is down loses packets both ways, for its time only") {
  Bench bench{Topology::single_switch, 3};
  bench.simulation.scheduler.run_until(1ms);
  bench.network.arm_faults(Faults{LinkDownFault{lid_of_node(1), 100ns, 200ns}});
  bench.send(0, 1, 72, 4);  // 100 ns each
  bench.send(1, 0, 72, 4);
  bench.send(2, 2, 72, 4);
  bench.run();
  CHECK(bench.numbers_at(1) == Numbers{1, 4});
  CHECK(bench.numbers_at(0) == Numbers{5, 8});
  CHECK(bench.numbers_at(2) == Numbers{9, 10, 11, 12});
}

TEST_CASE("a link that is down for good loses even what another fault would copy") {
  Bench bench{Topology::direct, 2};
  bench.network.arm_faults(Faults{NthPacketFault{Mishap::duplicate}, LinkDownFault{}});
  bench.send(0, 1, 4096, 10);
  bench.run();
  CHECK(bench.nodes[0].departures.size() == 10);
  CHECK(bench.numbers_at(1).empty());
}

}  // namespace
}  // namespace hcasim::fabric
