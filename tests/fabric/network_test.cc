#include "fabric/network.h"

#include <catch2/catch.hpp>

#include "fabric/topology.h"
#include "sim/random.h"
#include "tests/fabric/bench.h"

namespace hcasim::fabric {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<std::uint32_t>;

constexpr Time first_edge = 1ns;

TEST_CASE("a cable carries headers, padding, CRCs and delimiters") {
  Bench bench{Topology::direct, 2};
  bench.send(0, 1, 97, 2);
  bench.run();
  const Time on_wire = (8 + 12 + 97 + 3 + 4 + 2 + 2) * 1ns;
  CHECK(bench.nodes[0].departures == std::vector{first_edge, first_edge + on_wire});
  CHECK(bench.nodes[1].arrivals.at(0).time == first_edge + on_wire + 10ns);
}

TEST_CASE("FDR carries 54.5 Gb/s after line coding") {
  CHECK(data_rate(LinkKind::fdr).time_for(4124).count() == Approx(4124 * 8 / 54.5454e-3).margin(3));
}

TEST_CASE("switches cut through, so a packet is serialised once") {
  const auto [topology, node_count, to, switches] = GENERATE(table<Topology, int, int, int>({
      {Topology::single_switch, 2, 1, 1},
      {Topology::single_switch, 2, 0, 1},
      {Topology::single_switch, 4096, 4095, 1},
      {Topology::fat_tree, 16, 3, 1},
      {Topology::fat_tree, 16, 4, 3},
      {Topology::fat_tree, 4096, 255, 3},
      {Topology::fat_tree, 4096, 4095, 5},
  }));
  Bench bench(topology, node_count);
  bench.send(0, to, 4096);
  bench.run();
  CHECK(bench.nodes[to].arrivals.at(0).time == first_edge + 4124ns + 10ns + switches * 210ns);
}

TEST_CASE("a sender stops when the buffer is full, until credits come back") {
  Bench bench{Topology::direct, 2};
  bench.nodes[1].stall_until(100us);
  bench.send(0, 1, 4096, 4);  // 65 credits each, of 256
  bench.run();
  CHECK(bench.nodes[0].departures.at(2) == first_edge + 2 * 4124ns);
  CHECK(bench.nodes[0].departures.at(3) == 100us + 10ns);
}

TEST_CASE("a stalled receiver holds up the switch, and packets behind its own") {
  Bench bench{Topology::single_switch, 3};
  bench.nodes[1].stall_until(100us);
  bench.send(0, 1, 4096, 4);
  bench.send(0, 2, 0);
  bench.run();
  CHECK(bench.numbers_at(1) == Numbers{1, 2, 3, 4});
  CHECK(bench.nodes[2].arrivals.at(0).time == 100us + 10ns + 4124ns + 28ns + 10ns);
}

TEST_CASE("senders to one node take turns and keep its link full") {
  Bench bench{Topology::single_switch, 4};
  for (const int sender : {0, 1, 2}) bench.send(sender, 3, 4096, 20);
  bench.run();
  const std::vector<Arrival>& arrivals = bench.nodes[3].arrivals;
  REQUIRE(arrivals.size() == 60);
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    CHECK(arrivals[index].from == lid_of_node(index % 3));
  }
  CHECK(arrivals.back().time - arrivals.front().time == 59 * 4124ns);
}

TEST_CASE("packets for an unknown LID are dropped, and keep no credits") {
  Bench bench{GENERATE(Topology::direct, Topology::single_switch, Topology::fat_tree), 2};
  for (const int nobody : {2, 0xbffe, 0xffff}) bench.send(0, nobody, 4096, 5);
  bench.send(0, 1, 4096);
  bench.run();
  CHECK(bench.numbers_at(0).empty());
  CHECK(bench.numbers_at(1) == Numbers{16});
}

TEST_CASE("a packet for the permissive LID goes no further than one cable") {
  const Topology topology = GENERATE(Topology::direct, Topology::single_switch, Topology::fat_tree);
  Bench bench{topology, 2};
  bench.send(0, raw(permissive_lid) - 1, 4096, 2);  // Node N has LID N + 1.
  bench.send(0, 1, 4096);
  bench.run();
  CHECK(bench.numbers_at(0).empty());
  CHECK(bench.numbers_at(1) == (topology == Topology::direct ? Numbers{1, 2, 3} : Numbers{3}));
}

TEST_CASE("a fat tree joins every pair of nodes") {
  const std::size_t node_count = GENERATE(1, 5, 27, 325);
  Bench bench{Topology::fat_tree, node_count};
  const std::size_t stride = node_count > 100 ? 36 : 1;
  for (std::size_t from = 0; from < node_count; from += stride) {
    for (std::size_t to = 0; to < node_count; ++to) bench.send(from, to, 0);
  }
  bench.run();
  for (const Endpoint& node : bench.nodes) {
    REQUIRE(node.arrivals.size() == divide_up(node_count, stride));
  }
}

TEST_CASE("a fat tree carries a shift of all nodes without contention") {
  Bench bench{Topology::fat_tree, 64};
  for (std::size_t from = 0; from < 64; ++from) bench.send(from, (from + 27) % 64, 4096);
  bench.run();
  CHECK(bench.simulation.now() == first_edge + 4124ns + 10ns + 3 * 210ns);
}

TEST_CASE("a fat tree is as low, then as narrow, as 36-port switches allow") {
  const auto [node_count, arity, levels] = GENERATE(table<unsigned, unsigned, unsigned>(
      {{2, 2, 2}, {324, 18, 2}, {325, 7, 3}, {1024, 11, 3}, {4096, 16, 3}}));
  CHECK(fat_tree_for(node_count).arity == arity);
  CHECK(fat_tree_for(node_count).levels == levels);
}

TEST_CASE("too many nodes are refused") {
  CHECK_THROWS_WITH(Bench(Topology::direct, 3), "the topology 'direct' joins 1 to 2 nodes, not 3");
  CHECK_THROWS_WITH(Bench(Topology::fat_tree, 4097), Catch::Contains("1 to 4096 nodes"));
}

TEST_CASE("spans cover flight and serialisation, and leave a gap for waiting") {
  Bench bench{Topology::single_switch, 3};
  std::vector<std::pair<Time, Time>> spans;
  bench.simulation.spans.attach([&](const sim::Span& span) {
    CHECK(span.work == sim::WorkId{7});
    CHECK(span.activity == sim::Activity::wire);
    spans.emplace_back(span.begin - first_edge, span.end - first_edge);
  });
  bench.send(0, 2, 72);
  Packet followed = bench.make(1, 2, 972);
  followed.work = sim::WorkId{7};
  bench.nodes[1].queue(followed);
  bench.run();
  CHECK(spans == decltype(spans){{0ns, 210ns}, {310ns, 1320ns}});
}

TEST_CASE("congested and faulty traffic is the same on every cycle as with idle ones skipped") {
  const auto play = [](sim::Scheduler::Mode mode) {
    Bench bench{Topology::fat_tree, 6, 1, mode};
    bench.network.arm_faults(std::vector<Fault>{RandomFault{Mishap::duplicate, {}, 0.1},
                                                RandomFault{Mishap::delay, {}, 0.1, 3us}});
    bench.nodes[0].stall_until(40us);
    sim::Random random{1, 0};
    for (int packet = 0; packet < 100; ++packet) {
      bench.send(random.below(6), random.below(3), static_cast<std::uint32_t>(random.below(4097)));
    }
    bench.run();
    std::vector<Arrival> arrivals;
    for (const Endpoint& node : bench.nodes) {
      arrivals.insert(arrivals.end(), node.arrivals.begin(), node.arrivals.end());
    }
    return arrivals;
  };
  const std::vector<Arrival> skipping = play(sim::Scheduler::Mode::skip_idle_cycles);
  CHECK(skipping.size() > 100);
  CHECK(play(sim::Scheduler::Mode::every_cycle) == skipping);
}

TEST_CASE("a multicast packet reaches every other node once") {
  const auto [topology, nodes] =
      GENERATE(table<Topology, std::size_t>({{Topology::direct, 1},
                                             {Topology::direct, 2},
                                             {Topology::single_switch, 5},
                                             {Topology::fat_tree, 7},
                                             {Topology::fat_tree, 330}}));
  Bench bench{topology, nodes};
  const std::size_t sender = nodes - 1;
  for (const std::uint32_t psn : {1U, 2U}) {
    bench.nodes[sender].queue(ib::encode({.destination = first_multicast_lid, .psn = psn}));
  }
  bench.run();
  for (std::size_t node = 0; node < nodes; ++node) {
    CHECK(bench.numbers_at(node) == (node == sender ? Numbers{} : Numbers{1, 2}));
  }
}

}  // namespace
}  // namespace hcasim::fabric
