#include <fmt/format.h>

#include <numeric>

#include "tests/tools/html/reports.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using nlohmann::json;

TEST_CASE("each policy has a line, and one colour in every chart") {
  const std::string html = html_of(outcome_with(policies_by_depth, {10, 9, 8, 100, 96, 95}));
  std::vector<json> charts = charts_of(html, "trends");
  REQUIRE(charts.size() == 3);
  CHECK(charts[0]["options"]["scales"]["x"]["title"]["text"] == "queue_depth (I/Os)");
  CHECK(charts[0]["options"]["scales"]["y"]["title"]["text"] == "Mean latency (µs)");
  CHECK(charts[1]["options"]["scales"]["y"]["title"]["text"] == "Throughput (IOPS)");
  CHECK(charts[0]["data"]["datasets"][2]["data"] == R"([{"x":1,"y":8},{"x":32,"y":95}])"_json);
  CHECK(charts[2]["data"]["datasets"][2]["data"] == R"([{"x":1,"y":-20},{"x":32,"y":-5}])"_json);

  std::ranges::copy(charts_of(html, "distributions"), std::back_inserter(charts));
  REQUIRE(charts.size() == 5);
  const auto colours_of = [](const json& chart) {
    json labels;
    for (const json& line : chart["data"]["datasets"]) labels[line["borderColor"]] = line["label"];
    return labels;
  };
  CHECK(colours_of(charts[0]).size() == 3);
  for (const json& chart : charts) CHECK(colours_of(chart) == colours_of(charts[0]));
  CHECK_THAT(html, Contains("Permission is hereby granted"));
}

TEST_CASE("sizes lie in order on a scale whose ticks read as the scenario does") {
  const json chart =
      charts_of(html_of(outcome_with("sweep: {workload.io_size: [64KiB, 512, 4KiB]}", {30, 5, 7})),
                "trends")[0];
  CHECK(chart["data"]["datasets"][0]["data"] ==
        R"([{"x":512,"y":5},{"x":4096,"y":7},{"x":65536,"y":30}])"_json);
  const json& axis = chart["options"]["scales"]["x"];
  CHECK(axis["type"] == "logarithmic");
  CHECK(axis["marks"][1] == R"({"value":4096,"label":"4KiB"})"_json);
}

TEST_CASE("the breakdown stacks each part, and the ladders share one time scale") {
  const std::string html = html_of(outcome_with(
      "sweep: {workload.invalidation: [local_awaited, remote]}\ncompare: workload.invalidation",
      {10, 5}));
  const json stacks = charts_of(html, "breakdown").at(0)["data"];
  CHECK(stacks["labels"] == json{"local_awaited", "remote"});
  CHECK(stacks["datasets"][1]["data"] == json{9, 4});

  std::vector<double> heights;
  for (const std::string& bar : all_between(section_of(html, "ladder"), "<rect ", ">")) {
    heights.push_back(std::stod(all_between(bar, "height='", "'").at(0)));
  }
  REQUIRE(heights.size() == 4);
  const double microsecond = heights[0];
  CHECK(heights == std::vector{microsecond, 9 * microsecond, microsecond, 4 * microsecond});
}

TEST_CASE("a very large sweep gives a report of bounded size, which keeps its failures") {
  std::vector<int> values(40);
  std::iota(values.begin(), values.end(), 1);
  std::vector<double> latencies(40 * 40);
  std::iota(latencies.begin(), latencies.end(), 2);
  tools::Outcome outcome = outcome_with(
      fmt::format("sweep:\n  seed: [{0}]\n  workload.queue_depth: [{0}]\ncompare: seed",
                  fmt::join(values, ", ")),
      latencies);
  for (std::size_t point = 1400; point < 1600; ++point) {
    outcome.points[point].failures = {std::to_string(point) + std::string(5000, 'x')};
  }
  const std::string html = html_of(outcome);
  CHECK(html.size() < 800'000);
  CHECK_THAT(words_of(html, "trends"), Contains("8 of the 40 values of seed"));
  CHECK_THAT(words_of(html, "failures"), Contains("And 160 more"));
  CHECK_THAT(words_of(html, "points"), Contains("500 of the 1,600 points"));
  CHECK(html.find("id='point-1599'") != std::string::npos);
}

TEST_CASE("every swept key is plotted when there are too many combinations to draw") {
  const std::string trends = words_of(html_of(outcome_with(R"(sweep:
  workload.queue_depth: [1, 2, 4, 8]
  workload.io_size: [512, 1KiB, 4KiB]
  workload.operation: [read, write]
  workload.invalidation: [local_awaited, remote]
)",
                                                           std::vector<double>(48, 5))),
                                      "trends");
  CHECK_THAT(trends, Contains("against queue_depth") && Contains("against io_size") &&
                         Contains("against operation") && Contains("4 of the 6 combinations"));
}

TEST_CASE("equal runs give equal bytes, from any folder and with any number of jobs") {
  const Workspace here;
  const std::string scenario = two_nodes +
                               "workload: {kind: iser, initiator: a, target: b, ios: 10}\n"
                               "expect: {iops: {max: 1}}\n" +
                               policies_by_depth;
  here.write("s.yaml", scenario);
  here.write("deep/s.yaml", scenario);
  CHECK(here.hcasim({"run", "s.yaml", "--out", "one", "--jobs", "1"}).status == 1);
  CHECK(here.hcasim({"run", here.path("deep/s.yaml"), "--out", "two", "--jobs", "3"}).status == 1);
  const bool are_equal = here.read("one/report.html") == here.read("two/report.html");
  CHECK(are_equal);
  CHECK_THAT(words_of(here.read("two/report.html"), "failures"), Contains("s.yaml:3"));
}

TEST_CASE("exec writes a report of its program") {
  const Workspace here;
  CHECK(here.hcasim({"exec", "--out", "out", "--", "sh", "-c", "exit 3"}).status == 3);
  const std::string html = here.read("out/report.html");
  CHECK_THAT(words_of(html, "conclusion"), Contains("The program failed"));
  CHECK_THAT(words_of(html, "points"), Contains("Exit status3"));
}

}  // namespace
}  // namespace hcasim::test
