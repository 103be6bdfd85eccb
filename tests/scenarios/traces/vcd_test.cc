#include <algorithm>
#include <chrono>
#include <map>

#include "scenarios/engine/traces/vcd_writer.h"
#include "tests/scenarios/traces/samples.h"

namespace hcasim::scenarios::testing {
namespace {

using namespace std::chrono_literals;
using Values = std::vector<std::uint64_t>;

struct Wave {
  std::uint64_t at(Time time) const { return std::prev(changes.upper_bound(time))->second; }
  std::uint64_t last() const { return changes.rbegin()->second; }
  Values values() const {
    Values all;
    for (const auto& change : changes) all.push_back(change.second);
    return all;
  }
  Time time_of(std::size_t change) const {
    REQUIRE(change < changes.size());
    return std::next(changes.begin(), change)->first;
  }
  bool operator==(const Wave&) const = default;

  std::map<Time, std::uint64_t> changes;
};

using Waves = std::map<std::string, Wave>;  // by dotted path

// Gives each identifier code's path.
std::map<std::string, std::string> read_definitions(std::istream& words) {
  std::map<std::string, std::string> paths;
  std::vector<std::string> scopes;
  for (std::string word, skipped; words >> word && word != "$enddefinitions";) {
    if (word == "$scope") words >> skipped >> scopes.emplace_back();
    if (word == "$upscope") scopes.pop_back();
    if (word != "$var") continue;
    std::string code;
    std::string name;
    words >> skipped >> skipped >> code >> name;
    paths[code] = fmt::format("{}.{}", fmt::join(scopes, "."), name);
  }
  return paths;
}

Waves read_vcd(const std::string& text) {
  std::istringstream words{text};
  const std::map<std::string, std::string> paths = read_definitions(words);
  Waves waves;
  Time now{-1};
  for (std::string word; words >> word;) {
    if (word[0] == '#') {
      const Time next{std::stoll(word.substr(1))};
      if (next <= now) FAIL("time does not advance at " << word);
      now = next;
    } else if (word[0] == 'b') {
      std::string code;
      words >> code;
      waves[paths.at(code)].changes[now] = std::stoull(word.substr(1), nullptr, 2);
    } else if (word[0] != '$') {
      waves[paths.at(word.substr(1))].changes[now] = std::stoull(word.substr(0, 1), nullptr, 2);
    }
  }
  REQUIRE(waves.size() == paths.size());
  return waves;
}

// What GTKWave makes of a dump, which must be all that the dump says.
Waves through_gtkwave(const std::string& vcd) {
  const ScratchFolder folder;
  std::ofstream{folder / "in.vcd"} << vcd;
  setenv("FOLDER", (folder / "").c_str(), 1);
  REQUIRE(std::system("cd \"$FOLDER\" && vcd2fst in.vcd out.fst && fst2vcd out.fst >out.vcd") == 0);
  Waves waves = read_vcd(contents_of(folder / "out.vcd"));
  REQUIRE((waves == read_vcd(vcd)));
  return waves;
}

TEST_CASE("GTKWave reads every workload's signals on every card, and they agree with its results") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  const std::string workload = GENERATE(short_iser, short_perftest, short_traffic);
  CAPTURE(device, workload);
  const Traced run = trace(workload_on(device, workload));
  REQUIRE(run.result.passed());
  const Waves waves = through_gtkwave(run.vcd);

  CHECK(waves.at("a.port.packets").last() + waves.at("b.port.packets").last() ==
        static_cast<std::uint64_t>(metric(run.result, "packets")));
  for (const char* name : {"a.host.cpus_busy", "a.host.mmio_writes", "b.host.dma_writes",
                           "a.stages.doorbell_busy", "a.stages.requester_busy", "a.fifos.doorbells",
                           "a.port.sending", "b.stages.receive_busy", "a.stages.completion_busy"}) {
    CAPTURE(name);
    const Values values = waves.at(name).values();
    CHECK(*std::ranges::max_element(values) >= 1);
    CHECK(values.back() == 0);
  }
}

TEST_CASE("signals show a send cycle by cycle") {
  constexpr Time cycle{2342};
  const Waves waves = through_gtkwave(trace(life_of_a_window()).vcd);

  const Wave& doorbell = waves.at("client.stages.doorbell_busy");
  REQUIRE(doorbell.values() == Values{0, 1, 0});
  CHECK(doorbell.time_of(2) - doorbell.time_of(1) == 4 * cycle);

  // The packet stays in its FIFO until the port begins to send it.
  const Wave& requests = waves.at("client.fifos.requests");
  const Wave& sending = waves.at("client.port.sending");
  REQUIRE(requests.values() == Values{0, 1, 0});
  REQUIRE(sending.values() == Values{0, 1, 0});
  CHECK(requests.time_of(2) == sending.time_of(1));
  // The payload and 30 bytes of headers and CRCs, at FDR's 54.5 Gbit/s.
  CHECK(to_microseconds(sending.time_of(2) - sending.time_of(1)) ==
        Approx(1054 * 8 / 54'545.0).epsilon(0.01));

  // The ring's translation is not yet cached, and takes a round trip over PCIe.
  const Wave& stalled = waves.at("client.stages.wqe_fetch_stalled");
  const Wave& reads = waves.at("client.host.dma_reads");
  REQUIRE(stalled.values().size() >= 3);
  CHECK(stalled.time_of(1) == waves.at("client.caches.mtt_misses").time_of(1));
  CHECK(reads.at(stalled.time_of(1)) >= 1);
  CHECK(stalled.time_of(2) >= reads.time_of(2));
}

TEST_CASE("signals follow a key and a QP under their names") {
  const Waves waves = through_gtkwave(trace(life_of_a_window()).vcd);
  const Wave& window = waves.at("server.keys.state.win");
  REQUIRE(window.values() == Values{1, 2, 1});
  CHECK(window.at(10us) == 1);
  CHECK(window.at(15us) == 2);
  CHECK(window.at(20us) == 2);
  const Wave& valid = waves.at("server.keys.valid");
  CHECK(valid.at(15us) == valid.at(0us) + 1);
  CHECK(valid.last() == valid.at(0us));
  CHECK(waves.at("server.keys.engine_busy").values() == Values{0, 1, 0, 1, 0});
  CHECK(waves.at("server.keys.state.far").values() == Values{2});

  const Waves refused = through_gtkwave(trace(write_to_a_dead_key()).vcd);
  CHECK(refused.at("server.keys.refusals").values() == Values{0, 1});
  CHECK(refused.at("client.qps.c").values() == Values{3, 6});
}

TEST_CASE("a window of a dump begins with the true values, and has the same changes") {
  const Scenario scenario = workload_on("connectx3", short_iser);
  const Waves whole = read_vcd(trace(scenario).vcd);
  const Time an_edge = whole.at("a.port.sending").time_of(3);
  const auto window = GENERATE_COPY(sim::TimeWindow{5us, 9us}, sim::TimeWindow{an_edge, never},
                                    sim::TimeWindow{0us, an_edge}, sim::TimeWindow{1s, 2s});
  const Waves part = read_vcd(trace(scenario, {.trace_window = window}).vcd);
  REQUIRE(part.size() == whole.size());
  for (const auto& [name, wave] : whole) {
    Wave expected{{wave.changes.lower_bound(window.from), wave.changes.lower_bound(window.to)}};
    expected.changes[window.from] = wave.at(window.from);
    if (part.at(name) != expected) FAIL(name << " differs");
  }
}

TEST_CASE("any names stay apart in a dump, and none can be taken for its syntax") {
  using traces::VcdWriter;
  const ScratchFolder folder;
  VcdWriter vcd{folder / "names.vcd", {}};
  std::uint32_t value = 0;
  for (const char* name : {"a-b", "a_b", "$end x[1].y", "7", "é"}) {
    vcd.set(vcd.add_signal(vcd.add_scope(VcdWriter::Scope::top, name), name, 8), 0us, ++value);
  }
  vcd.start(0us, "");
  vcd.close(1us);

  const Waves waves = through_gtkwave(contents_of(folder / "names.vcd"));
  CHECK(waves.at("a_b.a_b").last() == 1);
  CHECK(waves.at("a_b_2.a_b").last() == 2);
  CHECK(waves.at("_end_x_1__y._end_x_1__y").last() == 3);
  CHECK(waves.at("_7._7").last() == 4);
  CHECK(waves.at("_xc3_xa9._xc3_xa9").last() == 5);
}

TEST_CASE("a run that fails still leaves a whole dump") {
  const Traced run = trace(script_of(R"(
  - rdma_write: {qp: c, region: near, length: 64, remote: far}
  - expect_recv: {qp: s})"));
  CHECK(!run.result.passed());
  CHECK(through_gtkwave(run.vcd).at("client.port.packets").last() == 1);
}

}  // namespace
}  // namespace hcasim::scenarios::testing
