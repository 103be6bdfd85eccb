#include "tools/html/overview.h"

#include "tests/tools/html/reports.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

TEST_CASE("an overview lists what did not pass first, with links to the reasons") {
  const tools::Outcome good = outcome_with(policies_by_depth, {10, 9, 8, 100, 96, 95});
  tools::Outcome moved = outcome_with("", {4});
  moved.drift = tools::Drift{.points = {{"iops fell"}}};
  const std::string html = tools::overview_html({{&good, "good"}, {&moved, "more/moved"}});
  CHECK_THAT(words_of(html, "conclusion"), Contains("1 of 2 scenarios did not pass"));
  CHECK_THAT(words_of(html, "failed"), Contains("differed from the baseline: iops fell"));
  CHECK_THAT(words_of(html, "passed"), Contains("remote has the lowest mean latency"));
  CHECK(all_between(html, "href='more/", "'") ==
        std::vector<std::string>{"moved/report.html", "moved/report.html#baseline"});
  CHECK(html.find("href='more/") < html.find("href='good/report.html'"));
}

TEST_CASE("an overview's link leads to the folder, whatever that is called") {
  const tools::Outcome outcome = outcome_with("", {4});
  const std::string html = tools::overview_html({{&outcome, "javascript:a#<i>' µ%"}});
  CHECK(all_between(section_of(html, "passed"), "href='", "'") ==
        std::vector<std::string>{"javascript%3Aa%23%3Ci%3E%27%20%C2%B5%25/report.html"});
  CHECK_THAT(html, !Contains("<i>"));
}

TEST_CASE("a run of several scenarios writes an overview, and a merge writes the same") {
  Workspace here;
  for (const char* name : {"in/a.yaml", "in/b.yaml"}) here.write(name, iser_sample);
  const std::string few = "--set=workload.ios=2";
  REQUIRE(here.hcasim({"run", "in", few, "--out", "local"}).status == 0);
  const std::string html = here.read("local/report.html");
  CHECK_THAT(words_of(html, "conclusion"), Contains("All 2 scenarios passed."));
  CHECK_THAT(html, Contains("href='a/report.html'") && Contains("href='b/report.html'"));

  REQUIRE(here.hcasim({"run", "in", few, "--shard", "1/1", "--out", "shard"}).status == 0);
  REQUIRE(here.hcasim({"merge", "shard", "--out", "merged"}).status == 0);
  CHECK(here.read("merged/report.html") == html);
}

}  // namespace
}  // namespace hcasim::test
