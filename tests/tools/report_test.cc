#include <catch2/catch.hpp>
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/scenarios/load/samples.h"
#include "tests/tools/workspace.h"
#include "tools/base/atomic_file.h"
#include "tools/pool/point_pool.h"
#include "tools/report/figures.h"
#include "tools/report/results_json.h"
#include "tools/report/table.h"
#include "tools/report/terminal.h"
#include "tools/report/wrap.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using scenarios::PointResult;
using tools::Outcome;

PointResult point_with(double latency) {
  return {.metrics = {{"latency_mean_us", latency}, {"iops", 1e6 / latency}},
          .breakdown_us = {{"wire", 1}, {"ordering_stall", latency - 1}}};
}

std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);)
    widest = std::max(widest, tools::width_of(line));
  return widest;
}

TEST_CASE("a comparison is grouped by the other keys and shows each note once") {
  Outcome outcome{study_of(iser_sample + R"(sweep:
  workload.invalidation: [local_awaited, remote]
  workload.queue_depth: [1, 32]
compare: workload.invalidation
)"),
                  {point_with(8), point_with(20), point_with(6), point_with(25)}};
  outcome.points[2].notes = outcome.points[3].notes = {"It had no effect."};
  outcome.points[3].failures = {"s.yaml:9:3: too slow\n  by far"};
  CHECK(tools::terminal_report(outcome) == R"(s
=

Results, and their change from local_awaited

  invalidation       latency  change  change     IOPS  change
                     mean us      us       %                %

queue_depth 1
  local_awaited         8.00                  125,000
  remote [1]            6.00   -2.00  -25.0%  166,667  +33.3%

queue_depth 32
  local_awaited        20.00                   50,000
  remote [1] FAILED    25.00   +5.00  +25.0%   40,000  -20.0%

Where the mean latency goes, in us

  invalidation       wire  ordering
                              stall

queue_depth 1
  local_awaited      1.00      7.00
  remote [1]         1.00      5.00

queue_depth 32
  local_awaited      1.00     19.00
  remote [1] FAILED  1.00     24.00

[1] It had no effect.

Point 3 (workload.invalidation=remote, workload.queue_depth=32):
  s.yaml:9:3: too slow
    by far

FAILED s.yaml (1 of 4 points)
)");
}

TEST_CASE("a report with many long figures still fits the page") {
  PointResult point;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    point.metrics.push_back({std::string(70, letter) + "_mean_us", 1e9});
    point.notes.resize(1);
    point.notes[0] += "\u754c\u9762 word ";
  }
  const std::string script = script_sample + "- wait: 0\n";
  for (const Outcome& outcome :
       {Outcome{study_of(script), {point}},
        Outcome{study_of(script + "sweep: {seed: [1, 2]}"), {point, point}}}) {
    const std::string report = tools::terminal_report(outcome);
    CHECK(widest_line(report) <= 100);
    CHECK_THAT(report, Contains("zzzz") && Contains("1,000,000,000.000"));
  }
}

TEST_CASE("a table that is split keeps a change beside its figure") {
  tools::Table table{{{.heading = "key"},
                      {.heading = "first"},
                      {.heading = "second"},
                      {.heading = "change", .follows_previous = true}}};
  const std::string wide(44, '1');
  table.add_row({"k", wide, wide, "+1%"});
  const std::string text = table.render();
  CHECK_THAT(text, Contains("first\n") && Contains("second  change\n"));
  CHECK(widest_line(text) <= 100);
}

TEST_CASE("a width is in the terminal's columns") {
  CHECK(tools::width_of("caf\u00e9") == 4);
  CHECK(tools::width_of("cafe\u0301") == 4);
  CHECK(tools::width_of("\u754c\u9762") == 4);
}

TEST_CASE("differences carry a sign only if they show") {
  CHECK(tools::format_difference(1.001, 1, 2) == "0.00");
  CHECK(tools::format_difference(0.999, 1, 2) == "0.00");
  CHECK(tools::format_difference(1, 1235.5, 1) == "-1,234.5");
  CHECK(tools::format_change(3, 2) == "+50.0%");
  CHECK(tools::format_change(3, 0) == "-");
}

TEST_CASE("results.json keeps swept values as they were written") {
  const Outcome outcome{study_of(iser_sample + R"(name: "a \"b\""
sweep: {workload.io_size: [4KiB], workload.ios: [32], fabric: [{mtu: 256}]})"),
                        {{.metrics = {{"iops", 0.1}}, .negotiated = {{"invalidation", "remote"}}}}};
  CHECK(tools::results_json(outcome) == R"({
  "format": 1,
  "name": "a \"b\"",
  "passed": true,
  "points": [
    {
      "params": {
        "workload.io_size": "4KiB",
        "workload.ios": 32,
        "fabric": {
          "mtu": 256
        }
      },
      "passed": true,
      "metrics": {
        "iops": 0.1
      },
      "breakdown_us": {},
      "negotiated": {
        "invalidation": "remote"
      },
      "notes": [],
      "failures": [],
      "findings": []
    }
  ]
}
)");
}

TEST_CASE("findings and a lack of calibration reach both reports from a point's process") {
  const PointResult point{.findings = {{.rule = checker::Rule::tavor_recv_unlinked,
                                        .message = "no link",
                                        .node = "a",
                                        .srq = 64,
                                        .wqe = 0,
                                        .cycle = 99,
                                        .count = 2}},
                          .uncalibrated = {"x722"}};
  Outcome outcome{study_of(iser_sample), {}};
  tools::run_in_children(
      1, 1, [&](std::size_t) { return PointResult{point}; },
      [&](std::size_t, PointResult result) { outcome.points.push_back(std::move(result)); });
  REQUIRE(outcome.points.at(0) == point);

  const auto written = nlohmann::json::parse(tools::results_json(outcome)).at("points").at(0);
  CHECK(written.at("findings") == R"([{"rule": "tavor-recv-unlinked", "message": "no link",
                                    "node": "a", "srq": 64, "wqe": 0, "cycle": 99, "count": 2}])"_json);
  CHECK(written.at("uncalibrated") == R"(["x722"])"_json);
  CHECK_THAT(tools::terminal_report(outcome),
             Contains("\ntavor-recv-unlinked: no link (on a, SRQ 0x40, slot 0, 2 times, first at "
                      "cycle 99)\n") &&
                 Contains("The x722 is uncalibrated"));
}

TEST_CASE_METHOD(Workspace, "a file that cannot be replaced leaves no draft behind") {
  tools::write_atomically(path("out"), "old");
  tools::write_atomically(path("out"), "new");
  CHECK(read("out") == "new");
  write("taken/file", "");
  CHECK_THROWS_WITH(tools::write_atomically(path("taken"), "text"), Contains("cannot write"));
  CHECK(std::distance(std::filesystem::directory_iterator{path("")}, {}) == 2);
}

TEST_CASE("a point that crashes or throws fails alone") {
  const PointResult large{.metrics = {{"third", 1.0 / 3}}, .notes = {std::string(MiB, 'x')}};
  std::map<std::size_t, PointResult> results;
  tools::run_in_children(
      5, 2,
      [&](std::size_t index) -> PointResult {
        if (index == 1) std::raise(SIGKILL);
        if (index == 2) throw std::runtime_error{"no room"};
        if (index == 3) _exit(0);
        return large;
      },
      [&](std::size_t index, PointResult result) { results[index] = std::move(result); });
  CHECK(results.at(0) == large);
  CHECK_THAT(results.at(1).failures.at(0), Contains("crashed, with signal 9"));
  CHECK_THAT(results.at(2).failures.at(0), Contains("no room"));
  CHECK(!results.at(3).passed());
  CHECK(results.at(4) == large);
}

}  // namespace
}  // namespace hcasim::test
