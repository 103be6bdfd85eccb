#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "scenarios/engine/traces/arrows.h"
#include "tests/scenarios/traces/samples.h"

namespace hcasim::scenarios::testing {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using Texts = std::vector<std::string>;

struct Drawn {
  std::string node;
  std::string track;  // without its lane's number
  std::string name;
  std::map<std::string, std::string> arguments;
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  const Drawn* came_from = nullptr;
};

std::int64_t in_nanoseconds(const json& microseconds) {
  return std::llround(microseconds.get<double>() * 1000);
}

// Reads a timeline by a viewer's rules, and fails if it would lose a slice or an arrow.
class Viewer {
 public:
  explicit Viewer(const std::string& text) {
    const json file = json::parse(text);
    for (const json& event : file.at("traceEvents")) {
      const std::string phase = event.at("ph");
      if (phase == "M") name(event);
      if (phase == "X") draw(event);
      if (phase == "i") marks_.push_back(describe(event));
      if (phase == "s" || phase == "f") connect(event);
    }
    REQUIRE(open_arrows_.empty());
  }

  const std::vector<Drawn>& marks() const { return marks_; }

  // Those with this name, or all of them.
  std::vector<const Drawn*> slices(const std::string& name = "") const {
    std::vector<const Drawn*> found;
    for (const auto& [thread, lane] : lanes_) {
      for (const auto& [begin, slice] : lane) {
        if (name.empty() || slice.name == name) found.push_back(&slice);
      }
    }
    return found;
  }

 private:
  void name(const json& event) {
    if (event.at("name") == "process_name") nodes_[event.at("pid")] = event.at("args").at("name");
    if (event.at("name") != "thread_name") return;
    const std::string track = event.at("args").at("name");
    if (!tracks_.emplace(event.at("tid"), track.substr(0, track.find(" ("))).second) FAIL(event);
  }

  Drawn describe(const json& event) const {
    Drawn drawn{.node = nodes_.at(event.at("pid")),
                .track = tracks_.at(event.at("tid")),
                .name = event.at("name"),
                .begin_ns = in_nanoseconds(event.at("ts"))};
    for (const auto& argument : event.at("args").items()) {
      if (argument.value().is_string()) drawn.arguments[argument.key()] = argument.value();
    }
    return drawn;
  }

  void draw(const json& event) {
    Drawn slice = describe(event);
    slice.end_ns = slice.begin_ns + in_nanoseconds(event.at("dur"));
    auto& lane = lanes_[event.at("tid")];
    const bool overlaps = !lane.empty() && lane.rbegin()->second.end_ns > slice.begin_ns;
    if (overlaps || slice.end_ns <= slice.begin_ns) FAIL(event);
    lane[slice.begin_ns] = slice;
  }

  void connect(const json& event) {
    const std::int64_t time = in_nanoseconds(event.at("ts"));
    auto& lane = lanes_.at(event.at("tid"));
    const auto next = lane.upper_bound(time);
    if (next == lane.begin() || std::prev(next)->second.end_ns <= time) FAIL(event);
    Drawn& slice = std::prev(next)->second;
    if (event.at("ph") == "s") {
      open_arrows_[event.at("id")] = {time, &slice};
      return;
    }
    const auto [left, from] = open_arrows_.at(event.at("id"));
    open_arrows_.erase(event.at("id").get<int>());
    if (left > time || from->arguments.at("request") != slice.arguments.at("request")) FAIL(event);
    slice.came_from = from;
  }

  std::map<int, std::string> nodes_;
  std::map<int, std::string> tracks_;
  std::map<int, std::map<std::int64_t, Drawn>> lanes_;
  std::map<int, std::pair<std::int64_t, const Drawn*>> open_arrows_;
  std::vector<Drawn> marks_;
};

// Follows the arrows back. Cache misses are left out.
Texts way_to(const Drawn* slice) {
  Texts way;
  for (; slice != nullptr; slice = slice->came_from) {
    if (slice->name.find("cache") == std::string::npos) {
      way.insert(way.begin(), slice->node + ": " + slice->name);
    }
  }
  return way;
}

Texts marks_of(const Viewer& viewer) {
  Texts marks;
  for (const Drawn& mark : viewer.marks()) marks.push_back(mark.node + ": " + mark.name);
  return marks;
}

TEST_CASE("every workload on every card has its stages' tracks, and arrows between its nodes") {
  const std::string device = GENERATE("connectx3", "tavor", "arbel", "x722");
  const std::string workload = GENERATE(short_iser, short_perftest, short_traffic);
  CAPTURE(device, workload);
  const Traced run = trace(workload_on(device, workload));
  const Viewer viewer{run.timeline};

  std::multiset<std::string> tracks;
  for (const Drawn* slice : viewer.slices()) tracks.insert(slice->track);
  for (const char* track : {"cpu", "pcie_mmio", "pcie_write", "doorbell", "requester", "transmit",
                            "wire", "receive", "retire"}) {
    CAPTURE(track);
    CHECK(tracks.contains(track));
  }
  CHECK(tracks.count("port") == static_cast<std::size_t>(metric(run.result, "packets")));
  REQUIRE(!viewer.slices("receive").empty());
  for (const Drawn* slice : viewer.slices("receive")) {
    REQUIRE(slice->came_from != nullptr);
    CHECK(slice->came_from->node != slice->node);
    CHECK(slice->came_from->end_ns == slice->begin_ns);
  }
}

TEST_CASE("arrows follow a send with invalidate from its doorbell to both completions") {
  const Viewer viewer{trace(life_of_a_window()).timeline};
  std::map<std::string, Texts> ways;
  for (const Drawn* slice : viewer.slices("CQE write")) {
    if (slice->arguments.at("request").starts_with("client")) ways[slice->node] = way_to(slice);
  }
  const auto passes = [](const Texts& way, const Texts& stops) {
    auto at = way.begin();
    for (const std::string& stop : stops) at = std::find(at, way.end(), stop);
    return at != way.end();
  };
  CAPTURE(ways["server"], ways["client"]);
  CHECK(
      passes(ways["server"], {"client: doorbell write", "client: payload read", "client: transmit",
                              "client: hop to switch", "client: hop to card", "server: receive",
                              "server: invalidate", "server: build CQE", "server: CQE write"}));
  CHECK(passes(ways["client"], {"client: doorbell write", "server: receive", "server: build reply",
                                "client: receive", "client: retire", "client: CQE write"}));

  const Drawn& decode = *viewer.slices("decode doorbell").front();
  CHECK_THAT(decode.arguments.at("request"), Catch::Matches(R"(client QP 0x\w+ \(c\) WQE 0)"));
  CHECK(decode.begin_ns > 20'000);
  CHECK(decode.begin_ns < 25'000);
}

TEST_CASE("a timeline marks keys, refusals and the states of QPs") {
  const Viewer viewer{trace(write_to_a_dead_key()).timeline};
  CHECK(marks_of(viewer) == Texts{"server: bound", "server: invalidated locally", "server: refused",
                                  "server: ERR", "client: ERR"});
  CHECK_THAT(viewer.marks().at(2).arguments.at("key"), Catch::EndsWith("(win)"));
}

TEST_CASE("a timeline shows the packet that a fault drops") {
  const Viewer viewer{trace(script_of(R"(
  - rdma_write: {qp: c, region: near, remote: far}
  - expect_send: {qp: c})",
                                      {"faults=[{drop: {packet: write, nth: 2}}]"}))
                          .timeline};
  REQUIRE(viewer.slices("write (fault: drop)").size() == 1);
  CHECK(viewer.slices("write (fault: drop)").front()->arguments.at("to") == "server");
  CHECK(viewer.slices("nak").size() == 1);
}

TEST_CASE("a window of a timeline is the whole one, cut at both ends") {
  const Scenario scenario = workload_on("connectx3", short_iser);
  const auto cut = [](const Viewer& viewer, std::int64_t from, std::int64_t to) {
    std::multiset<std::string> slices;
    for (const Drawn* slice : viewer.slices()) {
      const std::int64_t begin = std::max(slice->begin_ns, from);
      const std::int64_t end = std::min(slice->end_ns, to);
      if (begin >= end) continue;
      slices.insert(fmt::format("{} {} {} {}", slice->node, slice->name, begin, end));
    }
    return slices;
  };
  const Viewer part{trace(scenario, {.trace_window = {5us, 9us}}).timeline};
  CHECK(part.slices().size() > 20);
  CHECK(cut(part, 0, INT64_MAX) == cut(Viewer{trace(scenario).timeline}, 5000, 9000));
  CHECK(Viewer{trace(scenario, {.trace_window = {1s, never}}).timeline}.slices().empty());
}

TEST_CASE("a timeline keeps any name as text, and has lanes for any number of slices at once") {
  const std::string name = "\"},{\\ é\n\t</script>";
  const ScratchFolder folder;
  traces::TimelineWriter writer{folder / "timeline.json", {}};
  writer.add_node(name);
  for (int late = 250; late > 0; --late) {
    writer.slice({0, traces::Track::cpu, "first", "", ""}, late * 1ns, 1us + late * 1ns);
    writer.slice({0, traces::Track::pcie_mmio, "second", "", ""}, 0us, 1us);
  }
  writer.close();
  const Viewer viewer{contents_of(folder / "timeline.json")};
  CHECK(viewer.slices().size() == 500);
  CHECK(viewer.slices().front()->node == name);
}

TEST_CASE("arrows forget a request that is long over, but not one that goes on") {
  traces::Arrows arrows;
  const auto add = [&](std::uint64_t work, std::int64_t time) {
    return arrows.add({.work = sim::WorkId{work}, .step = sim::Step::request_build},
                      {.begin = time * 1ns, .end = (time + 1) * 1ns});
  };
  add(1, 0);
  add(2, 0);
  constexpr std::int64_t end = 250'000;
  for (std::int64_t time = 3; time < end; ++time) {
    add(time, time);
    if (time % 50'000 == 0) CHECK(add(2, time).before);
  }
  CHECK(!add(1, end).before);
}

}  // namespace
}  // namespace hcasim::scenarios::testing
