// Holds the model to docs/timing.md, which it reads.

#include <boost/algorithm/string.hpp>
#include <catch2/catch.hpp>
#include <cmath>
#include <fstream>
#include <map>
#include <string>

#include "tests/support/bench.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using Row = std::vector<std::string>;

// The rows of the table whose first heading is `heading`, with no code marks.
std::vector<Row> documented_table(const std::string& heading) {
  std::ifstream page{"docs/timing.md"};
  std::string line;
  while (std::getline(page, line) && !line.starts_with("| " + heading + " |")) continue;
  std::getline(page, line);

  std::vector<Row> rows;
  while (std::getline(page, line) && line.starts_with("|")) {
    boost::erase_all(line, "`");
    boost::trim_if(line, boost::is_any_of("| "));
    boost::split(rows.emplace_back(), line, boost::is_any_of("|"));
    for (std::string& cell : rows.back()) boost::trim(cell);
  }
  REQUIRE_FALSE(rows.empty());
  return rows;
}

std::map<std::string, std::int64_t> documented_costs() {
  std::map<std::string, std::int64_t> cycles;
  for (const Row& row : documented_table("Parameter")) cycles[row[0]] = std::stoll(row[1]);
  return cycles;
}

std::int64_t documented_copy(const std::string& parameter, std::uint32_t bytes) {
  return divide_up(documented_costs().at(parameter) * bytes, KiB);
}

// The cycles of each row of "One send".
std::vector<std::int64_t> documented_steps() {
  std::map<std::string, std::int64_t> latencies;
  for (const Row& row : documented_table("Stage")) latencies[row[0]] = std::stoll(row[1]);

  std::vector<std::int64_t> steps;
  for (const Row& row : documented_table("Card")) {
    Row stages;
    boost::split(stages, row[2], boost::is_any_of(", "), boost::token_compress_on);
    std::int64_t& cycles = steps.emplace_back();
    for (const std::string& stage : stages) cycles += latencies.at(stage);
  }
  return steps;
}

constexpr Time core_period{2342};

std::int64_t edges_in(double nanoseconds) {
  return static_cast<std::int64_t>(std::ceil(nanoseconds * 1000 / core_period.count()));
}

std::int64_t cycle_of_edge(Time time) {
  REQUIRE(time.count() % core_period.count() == 0);
  return time / core_period;
}

// Through one switch on four FDR lanes, with LRH, BTH, both CRCs and the delimiters.
std::int64_t wire_cycles(const fabric::Config& fabric, std::uint32_t bytes_after_bth) {
  const double serialisation = (8 + 12 + bytes_after_bth + 8) * 8 / (4 * 14.0625 * 64 / 66);
  const Time path = 2 * fabric.cable_delay + fabric.switch_latency;
  return edges_in(serialisation + to_microseconds(path) * 1000);
}

// One TLP on gen3x8, of which the link layer takes 4%.
std::int64_t write_tlp_cycles(std::uint32_t payload) {
  return edges_in((26 + payload) * 8 / (8 * 8.0 * 128 / 130 * 0.96));
}

TEST_CASE("the stage table gives the preset's values") {
  const hca::Config card = presets::connectx3().config().card;
  const std::map<std::string, hca::StageTiming> stages{
      {"doorbell", card.doorbell},   {"wqe_fetch", card.wqe_fetch},  {"receive", card.receive},
      {"requester", card.requester}, {"reply", card.reply},          {"transmit", card.transmit},
      {"retire", card.retire},       {"completion", card.completion}};
  CHECK(Clock::from_megahertz(card.clock_mhz).period() == core_period);

  const std::vector<Row> table = documented_table("Stage");
  CHECK(table.size() == stages.size());
  for (const Row& row : table) {
    CAPTURE(row[0]);
    const hca::StageTiming& timing = stages.at(row[0]);
    CHECK(row[1] == std::to_string(raw(timing.latency)));
    CHECK(row[2] == std::to_string(raw(timing.interval)));
    CHECK(row[3] == (timing.fifo_depth == 0 ? "-" : std::to_string(timing.fifo_depth)));
  }
}

TEST_CASE("the table of added costs gives the preset's values") {
  const hca::Config card = presets::connectx3().config().card;
  CHECK(documented_costs() ==
        std::map<std::string, std::int64_t>{{"inline_copy", raw(card.inline_copy)},
                                            {"packet_copy", raw(card.packet_copy)},
                                            {"receive_scatter", raw(card.receive_scatter)},
                                            {"atomic_hold", raw(card.atomic_hold)},
                                            {"transmit_gap", raw(card.transmit_gap)},
                                            {"send_gap", raw(card.send_gap)},
                                            {"read_gap", raw(card.read_gap)}});
}

TEST_CASE("one send takes exactly the documented cycles") {
  using Mode = sim::Scheduler::Mode;
  constexpr std::uint32_t payload = 8;
  Bench bench{{.mode = GENERATE(Mode::skip_idle_cycles, Mode::every_cycle)}};
  // Wherever in a cycle the doorbell arrives.
  const Time phase = GENERATE(Time{0}, Time{1200});

  std::vector<sim::Span> crossings;
  bench.run([&] {
    const Ends ends = bench.connect({.capacity = {.inline_bytes = payload}});
    const verbs::Region source = bench.a.patterned(payload);
    const verbs::Region sink = bench.b.context->make_region(payload);
    for (int n = 0; n < 32; ++n) ends.b.post_receive(sink.whole());
    const verbs::SendRequest send{.local = {source.whole()}, .inline_data = true};
    ends.a.complete(send);  // warms the caches
    sim::sleep_for(10us + phase);

    bench.record_packets();
    bench.simulation.spans.attach([&](const sim::Span& span) {
      if (span.activity == sim::Activity::pcie) crossings.push_back(span);
    });
    REQUIRE(ends.a.complete(send).status == hca::Status::success);
  });
  REQUIRE(bench.packets.size() == 2);
  REQUIRE(crossings.size() == 4);  // the doorbell, the payload and two CQEs

  const std::vector<std::int64_t> steps = documented_steps();
  const fabric::Config& fabric = bench.network.config();
  const std::int64_t rung = Clock{core_period}.align(crossings[0].end) / core_period;
  const std::int64_t copy = documented_copy("packet_copy", payload);
  const std::int64_t sent = rung + steps.at(0) + documented_copy("inline_copy", payload) + copy;
  const std::int64_t written = sent + wire_cycles(fabric, payload) + steps.at(1) + copy;
  const std::int64_t received = written + steps.at(2);
  const std::int64_t acknowledged = written + write_tlp_cycles(payload) + steps.at(3);
  const std::int64_t completed = acknowledged + wire_cycles(fabric, 4) + steps.at(4);

  CHECK(cycle_of_edge(bench.packets[0].time) == sent);
  CHECK(cycle_of_edge(crossings[1].begin) == written);
  CHECK(cycle_of_edge(crossings[2].begin) == received);
  CHECK(cycle_of_edge(bench.packets[1].time) == acknowledged);
  CHECK(cycle_of_edge(crossings[3].begin) == completed);
}

}  // namespace
}  // namespace hcasim::test
