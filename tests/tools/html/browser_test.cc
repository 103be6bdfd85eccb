// Reports in a real browser: headless Chromium, in a network namespace of its own.
#include "tests/tools/html/reports.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

struct Visit {
  nlohmann::json found;  // by probe.js
  std::vector<std::string> console;
};

Visit open_in_browser(const Workspace& here, const std::string& html, const std::string& size) {
  const std::filesystem::path root = std::filesystem::current_path();
  here.write("page.html",
             html + "<script>" + here.read(root / "tests/tools/html/probe.js") + "</script>");
  const Finished browser = here.finish(
      here.start({root / "tools/html/browse", "page.html", "--dump-dom", "--window-size=" + size}));
  INFO(browser.err);
  REQUIRE(browser.status == 0);
  const std::vector<std::string> found = all_between(browser.out, ">FOUND", "</html>");
  REQUIRE(found.size() == 1);
  return {nlohmann::json::parse(found.front()), all_between(browser.err, ":CONSOLE", "\n")};
}

// The page's policy blocks any request, and says so on the console.
void check_sound(const Visit& visit) {
  CHECK(visit.console == std::vector<std::string>{});
  CHECK(visit.found["requests"].empty());
  CHECK(visit.found["overflow"] == 0);
  CHECK(visit.found["planted"] == 0);
  for (const nlohmann::json& coloured_pixels : visit.found["charts"]) CHECK(coloured_pixels > 200);
}

TEST_CASE("Chromium draws every part of a comparison's report, in a narrow window", "[slow]") {
  const Workspace here;
  here.write("s.yaml", two_nodes + R"(workload: {kind: iser, initiator: a, target: b, ios: 8}
sweep:
  workload.queue_depth: [1, 4]
  workload.invalidation: [local_awaited, remote]
compare: workload.invalidation
)");
  REQUIRE(here.hcasim({"run", "s.yaml", "--sensitivity", "--out", "out"}).status == 0);
  const Visit visit = open_in_browser(here, here.read("out/report.html"), "500,900");
  check_sound(visit);
  CHECK(visit.found["sections"] == nlohmann::json{"conclusion", "trends", "breakdown",
                                                  "distributions", "sensitivity", "ladder",
                                                  "points"});
  CHECK(visit.found["charts"].size() == 9);
  CHECK(visit.found["ladders"].size() == 4);
  for (const nlohmann::json& bars : visit.found["ladders"]) CHECK(bars > 10);
}

TEST_CASE("Chromium shows hostile names as text", "[slow]") {
  const std::string name = "</script><img src=x onerror=f()>'&lt;{{style}}<!--<script>";
  const std::string quoted = '"' + name + '"';
  tools::Outcome outcome =
      outcome_with("name: " + quoted + "\ndescription: " + quoted + "\n" + policies_by_depth,
                   {4, 5, 6, 7, 8, 9});
  for (scenarios::PointResult& point : outcome.points) {
    point.metrics = {{"</script><img src=x>_mean_us", point.metrics.front().value}};
    point.breakdown_us.front().name = point.distributions.front().name = name;
    point.ladder.sides.front() = point.ladder.spans.front().label = name;
    point.notes = {"note " + name};
  }
  outcome.points[1].failures = {"failure " + name + "\xff\x01"};
  const Visit visit = open_in_browser(Workspace{}, html_of(outcome), "1200,900");
  check_sound(visit);
  CHECK(visit.found["charts"].size() == 6);
  CHECK_THAT(visit.found["text"].get<std::string>(), Contains("\n" + name + "\n") &&
                                                         Contains("note " + name) &&
                                                         Contains("failure " + name));
}

TEST_CASE("the browser test sees an error, a request and a blank chart", "[slow]") {
  const std::string faults = "<script>missing()</script><img src='local.png'><canvas></canvas>";
  const Visit visit =
      open_in_browser(Workspace{}, html_of(outcome_with("", {4})) + faults, "800,600");
  CHECK(visit.console.size() == 2);
  CHECK(visit.found["planted"] == 1);
  CHECK(visit.found["charts"].back() == 0);
}

}  // namespace
}  // namespace hcasim::test
