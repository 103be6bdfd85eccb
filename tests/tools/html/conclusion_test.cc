#include "tests/tools/html/reports.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

std::string conclusion_of(const tools::Outcome& outcome) {
  return words_of(html_of(outcome), "conclusion");
}

std::string conclusion_for(const std::vector<double>& latencies) {
  return conclusion_of(outcome_with(policies_by_depth, latencies));
}

TEST_CASE("the conclusion names the best policy, its margins and their cause") {
  const std::string words = conclusion_for({10, 9, 8, 100, 96, 95});
  CHECK_THAT(words, Contains("remote has the lowest mean latency in both settings: 5.0% to 20.0% "
                             "below local_awaited, and 1.0% to 11.1% below the next best."));
  CHECK_THAT(words, Contains("remote has the highest throughput in both settings: 5.3% to 25.0% "
                             "above local_awaited"));
  CHECK_THAT(words,
             Contains("The gap is widest at queue_depth 1, where mean latency is 8.00 µs for "
                      "remote and 10.00 µs for local_awaited. The faster spends 2.00 µs less "
                      "in invalidation."));
  CHECK_THAT(words, Contains("All 6 points passed.") && Contains("--sensitivity"));
}

TEST_CASE("the conclusion follows the results, whichever way they fall") {
  CHECK_THAT(conclusion_for({8, 10, 16, 90, 200, 100}),
             Contains("local_awaited has the lowest mean latency in both settings: 10.0% to 20.0% "
                      "below the next best."));
  CHECK_THAT(
      conclusion_for({10, 9, 8, 100, 90, 95}),
      Contains("No one value of invalidation has the lowest mean latency everywhere. Of the 2 "
               "settings, local_posted leads in 1 and remote leads in 1."));
  CHECK_THAT(conclusion_for({10, 10, 10.001, 50, 50, 50}),
             Contains("invalidation makes no difference to mean latency in both settings.") &&
                 !Contains("gap is widest"));
  CHECK_THAT(conclusion_for({10, 10, 10, 50, 40, 40}),
             Contains("local_posted and remote share the lowest mean latency in 1 of the 2 "
                      "settings: 20.0% below local_awaited. In the other 1, all tie."));
}

TEST_CASE("a failure comes first, and its group is not ranked") {
  tools::Outcome outcome = outcome_with(policies_by_depth, {10, 9, 8, 100, 2, 95});
  outcome.points[4].failures = {"too fast\n  by far"};
  const std::string words = conclusion_of(outcome);
  CHECK_THAT(words, Contains("Conclusion\n1 of 6 points failed: too fast\n"));
  CHECK_THAT(words, Contains("remote has the lowest mean latency at queue_depth 1: 20.0% below"));
  CHECK_THAT(words, !Contains("passed"));
  CHECK_THAT(words_of(html_of(outcome), "failures"),
             Contains("In point 4 (workload.queue_depth=32, workload.invalidation=local_posted)") &&
                 Contains("by far"));
}

TEST_CASE("without compare the conclusion gives ranges, and without a sweep the figures") {
  CHECK_THAT(
      conclusion_of(outcome_with("sweep: {workload.queue_depth: [1, 2, 4]}", {8, 5, 20})),
      Contains("Mean latency runs from 5.00 µs (queue_depth 2) to 20.00 µs (queue_depth 4)."));
  tools::Outcome single = outcome_with("", {4});
  single.points[0].uncalibrated = {"x722"};
  CHECK_THAT(conclusion_of(single),
             Contains("Mean latency is 4.00 µs and throughput is 250,000 IOPS.") &&
                 Contains("The largest part of the latency is invalidation: 3.00 µs, or 75%.") &&
                 Contains("The x722 is uncalibrated."));
}

TEST_CASE("a run in which no point gave anything has failures and no charts") {
  tools::Outcome outcome = outcome_with(policies_by_depth, {2, 2, 2, 2, 2, 2});
  for (scenarios::PointResult& point : outcome.points) point = {.failures = {"it crashed"}};
  const std::string html = html_of(outcome);
  CHECK_THAT(words_of(html, "conclusion"), Contains("6 of 6 points failed: it crashed"));
  CHECK_THAT(words_of(html, "failures"), Contains("In every point"));
  CHECK(html.find("<script") == std::string::npos);
}

TEST_CASE("a difference from the baseline fails the report") {
  tools::Outcome outcome = outcome_with("", {4});
  outcome.drift = tools::Drift{.points = {{}}};
  CHECK_THAT(conclusion_of(outcome), Contains("The results match the baseline."));
  outcome.drift = tools::Drift{.points = {{"iops fell"}}, .missing = {{"s", "depth=2"}}};
  const std::string html = html_of(outcome);
  CHECK(all_between(html, "class=\"verdict ", "\"") == std::vector<std::string>{"failed"});
  CHECK_THAT(words_of(html, "conclusion"), Contains("differed from the baseline: iops fell"));
  CHECK_THAT(words_of(html, "baseline"), Contains("Missing: s, depth=2"));
}

TEST_CASE("the conclusion gives a difference as the latency, and the stage that moved most") {
  tools::Outcome outcome = outcome_with("", {4});
  outcome.drift = tools::Drift{
      .points = {{"simulated_us: +9", "latency_mean_us: +3", "stage wire: +2", "stage card: +1"}}};
  CHECK_THAT(conclusion_of(outcome), Contains("baseline: latency_mean_us: +3; stage wire: +2"));
  outcome.drift = tools::Drift{.points = {{"stage wire: +2"}}};
  CHECK_THAT(conclusion_of(outcome), Contains("baseline: stage wire: +2") && !Contains("+2;"));
}

TEST_CASE("a ranking that can flip is in the conclusion, and its cause in the table") {
  tools::Outcome outcome = outcome_with(policies_by_depth, {10, 9, 8, 100, 96, 95});
  outcome.sensitivity =
      tools::Sensitivity{.assumptions = {{.label = "invalidate", .low = "1ns", .high = "9us"}},
                         .spreads = {{.metric = "latency_mean_us",
                                      .point = 2,
                                      .contrast = tools::Contrast{0,
                                                                  -20,
                                                                  tools::Range{-30, 5},
                                                                  tools::Ranking::can_flip,
                                                                  {{{0, tools::End::high}}}},
                                      .nominal = -2,
                                      .drivers = {{0, -3, 0.5, 3.5}}}}};
  const std::string html = html_of(outcome);
  CHECK_THAT(words_of(html, "conclusion"),
             Contains("the ranking can flip in 1 of the 1 difference"));
  CHECK_THAT(words_of(html, "sensitivity"),
             Contains("remote vs local_awaited-20.0%-30.0% to +5.0%") &&
                 Contains("flip it: invalidate=9us"));
  const nlohmann::json bars = charts_of(html, "sensitivity").at(0)["data"]["datasets"];
  CHECK(bars[0]["base"] == -2);
  CHECK(bars[0]["data"][0] == -3);
  CHECK(bars[1]["data"][0] == 0.5);
}

TEST_CASE("validate's report lists cases, and says what each broken rule means") {
  const tools::Sheet sheet{"validate tavor",
                           {{.label = "rings", .params = {{"case", "rings"}}},
                            {.label = "srq",
                             .params = {{"case", "srq"}},
                             .rules = {"wq-overrun"},
                             .failures = {"wq-overrun: too many"}}}};
  const std::string html = tools::report_html(sheet);
  CHECK_THAT(words_of(html, "conclusion"), Contains("1 of 2 cases failed: wq-overrun: too many") &&
                                               Contains("1 rule broken: wq-overrun."));
  CHECK_THAT(words_of(html, "findings"),
             Contains(std::string{meaning_of(checker::Rule::wq_overrun)}.substr(0, 12)));
  CHECK_THAT(words_of(html, "points"), Contains("0ringspassed") && Contains("1srqfailed"));
}

TEST_CASE("validate's report also explains the rules that only a case can judge") {
  const tools::Sheet sheet{"validate tavor", {{.label = "srq", .rules = {"provider-crash"}}}};
  CHECK_THAT(words_of(tools::report_html(sheet), "findings"), Contains("was ended by a signal"));
}

}  // namespace
}  // namespace hcasim::test
