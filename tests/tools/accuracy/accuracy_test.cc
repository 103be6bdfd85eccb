#include <catch2/catch.hpp>
#include <set>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/run_point.h"
#include "tools/accuracy/errors.h"
#include "tools/accuracy/page.h"
#include "tools/accuracy/plot.h"
#include "tools/accuracy/scale.h"
#include "tools/accuracy/simulate.h"
#include "tools/accuracy/tables.h"

namespace hcasim::tools::accuracy {
namespace {

using Catch::Contains;
using Texts = std::vector<std::string>;

constexpr std::string_view sample = R"(
version: 1
sources: {A: {title: One}, B: {title: Two}}
groups:
  main: {title: Main, target: {mean: 3, worst: 8}}
  odd: {title: Odd, outlier: true}
series:
  bandwidth:
    title: Bandwidth
    group: main
    scenario:
      nodes: &pair {a: {device: connectx3}, b: {device: connectx3}}
      workload: {kind: perftest, test: write_bw, client: a, server: b, iterations: 4}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: A-1, use: fit, at: 1KiB, value: 100}
      - {id: A-2, use: fit, at: 2KiB, value: 200}
      - {id: A-3, use: check, at: 4KiB, value: 400}
      - {id: B-1, use: check, at: 8KiB, value: 10, group: odd}
  other:
    title: Other
    skipped: It has two ports.
    unit: MB/s
    rows: [{id: B-2, use: fit, value: 1486}]
contrasts:
  - ids: [B-3, B-4]
    title: Local to remote
    figures: [50, 40]
    unit: us
    scenario: {nodes: *pair, workload: {kind: iser, initiator: a, target: b, ios: 2}}
    before: {workload.invalidation: local_awaited}
    after: {workload.invalidation: remote}
    metric: latency_mean_us
plots:
  one: [{title: "Fast & <slow>", x: bytes, y: linear, curves: {write: bandwidth}}]
)";

Catalogue edited_sample(std::string_view from, std::string_view to) {
  std::string text{sample};
  return parse_catalogue(text.replace(text.find(from), from.size(), to), "sample.yaml");
}

// The sample, as if its four rows had been simulated.
Catalogue sample_giving(const std::vector<double>& values) {
  Catalogue catalogue = parse_catalogue(sample, "sample.yaml");
  for (std::size_t index = 0; index < values.size(); ++index) {
    catalogue.series[0].rows[index].simulated = values[index];
  }
  return catalogue;
}

Texts ids_of(const Catalogue& catalogue) {
  Texts ids;
  for (const Series& series : catalogue.series) {
    for (const Row& row : series.rows) ids.push_back(row.id);
  }
  for (const Contrast& contrast : catalogue.contrasts) {
    ids.insert(ids.end(), contrast.ids.begin(), contrast.ids.end());
  }
  return ids;
}

Texts labels_of(const Scale& scale) {
  Texts labels;
  for (const Tick& tick : scale.ticks) labels.push_back(tick.label);
  return labels;
}

TEST_CASE("errors of either sign add up, by use and without outliers") {
  const Catalogue catalogue = sample_giving({101, 194, 440, 1000});
  const std::vector<Errors> summary = summarize(catalogue);
  REQUIRE(summary.size() == 2);
  CHECK(summary[0].key() == "main.fit");
  CHECK(summary[0].mean == Approx(2));
  CHECK(summary[0].worst == Approx(3));
  CHECK(summary[0].worst_id == "A-2");
  CHECK(summary[1].key() == "main.check");
  CHECK(summary[1].rows == 1);

  const Grid targets = targets_grid(catalogue);
  CHECK(targets.rows[0] == Texts{"Main", "fit", "2", "2.0%", "3.0%", "mean 3%, worst 8%", "yes"});
  CHECK(targets.rows[1] == Texts{"Main", "held out", "1", "", "10.0%", "mean 3%, worst 8%", "NO"});
}

TEST_CASE("an error may shrink, but not grow past its ceiling") {
  const std::string ceilings = record_ceilings(summarize(sample_giving({101, 194, 440})));
  const auto complaints = [&](const std::vector<double>& values) {
    return check_ceilings(summarize(sample_giving(values)), ceilings, "ceilings.yaml");
  };
  CHECK(complaints({101, 194, 440}).empty());
  CHECK(complaints({100, 200, 400}).empty());
  CHECK_THAT(complaints({100, 208, 440}).at(0), Contains("main.fit: the error of A-2 is 4.00%"));
  CHECK_THAT(complaints({103, 194, 440}).at(0), Contains("main.fit: the mean error is 3.00%"));
  CHECK(check_ceilings(summarize(sample_giving({100})), "version: 1", "empty.yaml") ==
        Texts{"main.fit has no ceiling in empty.yaml"});
}

TEST_CASE("a ceiling keeps a target that is met") {
  CHECK_THAT(record_ceilings(summarize(sample_giving({102.95, 205.9}))),
             Contains("main.fit: {mean: 3.0, worst: 3.2}"));
}

TEST_CASE("rows are chosen by the start of their id, and by use") {
  Catalogue catalogue = sample_giving({});
  SECTION("by id") {
    select_rows(catalogue, {"A-2", "B"}, {});
    CHECK(ids_of(catalogue) == Texts{"A-2", "B-1", "B-2", "B-3", "B-4"});
  }
  SECTION("by use") {
    select_rows(catalogue, {}, {Use::fit});
    CHECK(ids_of(catalogue) == Texts{"A-1", "A-2", "B-2"});
  }
  SECTION("none") {
    CHECK_THROWS_WITH(select_rows(catalogue, {"A-3"}, {Use::fit}), Contains("'A-3'"));
  }
}

TEST_CASE("a row gives what its printed scenario gives, in the row's unit") {
  Catalogue catalogue = sample_giving({});
  select_rows(catalogue, {"A-2"}, {});
  const Changes changes{scenarios::parse_override("pcie=gen1x4", "--set")};
  simulate(catalogue, changes, 1);

  const Row& row = catalogue.series[0].rows.at(0);
  const std::string text = scenario_text(row.experiment.value(), changes);
  CHECK_THAT(text, Contains("b: {device: connectx3, pcie: gen1x4}") && Contains("size: 2KiB"));
  const auto result = run_point(scenarios::parse_study(text, "row.yaml").point(0));
  const double messages_a_second = 1e6 * find_metric(result.metrics, "message_rate_mops").value();
  CHECK(row.simulated.value() == Approx(messages_a_second / 512));
}

TEST_CASE("a direction is shown with polling and with interrupts, and is no error") {
  Catalogue catalogue = sample_giving({});
  select_rows(catalogue, {}, {Use::direction});
  simulate(catalogue, {}, 1);
  Contrast& contrast = catalogue.contrasts.at(0);
  CHECK(contrast.interrupted.simulated_before > contrast.polled.simulated_before);
  CHECK(summarize(catalogue).empty());
  CHECK(contrasts_grid(catalogue).rows[0][2] == "-20% (-10 us)");
  CHECK(contrasts_grid(catalogue).rows[0].back() == "yes");

  contrast.polled.simulated_after = contrast.polled.simulated_before;
  CHECK(contrasts_grid(catalogue).rows[0].back() == "interrupts only");
}

TEST_CASE("a run that gives no figure names its row") {
  Catalogue catalogue = edited_sample("bandwidth_gbps", "iops");
  select_rows(catalogue, {"A-1"}, {});
  CHECK_THROWS_WITH(simulate(catalogue, {}, 1), "A-1: its scenario has no metric 'iops'");
}

TEST_CASE("a bad catalogue is refused, with the place and the cause") {
  CHECK_THROWS_WITH(edited_sample("version: 1", "version: 2"),
                    Contains("sample.yaml:2:") && Contains("version 2 is newer"));
  CHECK_THROWS_WITH(edited_sample("group: main", "group: mian"), Contains("'main'"));
  CHECK_THROWS_WITH(edited_sample("id: A-1", "id: C-1"), Contains("the key of a source"));
  CHECK_THROWS_WITH(edited_sample("value: 100", "value: 0"), Contains("more than 0"));
  CHECK_THROWS_WITH(edited_sample("MiB/s", "Gb/s"), Contains("'Gb/s' is not a unit"));
  CHECK_THROWS_WITH(edited_sample("use: fit", "use: direction"), Contains("only as a contrast"));
}

TEST_CASE("only the marked part of a page is rewritten") {
  const std::string page = "Before\n<!-- begin a -->\nold\n<!-- end a -->\nAfter\n";
  const std::string rewritten = with_part(page, "a", "new\n");
  CHECK(rewritten == "Before\n<!-- begin a -->\n\nnew\n\n<!-- end a -->\nAfter\n");
  CHECK(with_part(rewritten, "a", "new\n") == rewritten);
  CHECK_THROWS_WITH(with_part(page, "b", ""), Contains("<!-- begin b -->"));
}

TEST_CASE("a group's fold holds only the rows that count in it") {
  const std::string folds = simulated_rows(sample_giving({101, 194, 440, 1000}));
  const std::size_t second = folds.find("<summary>Odd");
  REQUIRE(second != std::string::npos);
  CHECK_THAT(folds.substr(0, second), Contains("A-3") && !Contains("B-1"));
  CHECK_THAT(folds.substr(second), Contains("B-1") && !Contains("A-3"));
}

TEST_CASE("axes have round ticks") {
  CHECK(labels_of(Scale::linear(-3.2, 7)) == Texts{"-4", "-2", "0", "2", "4", "6", "8"});
  CHECK(labels_of(Scale::decades(0.98, 275)) == Texts{"1", "10", "100"});
  CHECK(labels_of(Scale::sizes(2, 1 << 20)) == Texts{"1M", "64K", "4K", "256", "16"});
  CHECK(Scale::decades(1, 100).fraction(10) == Approx(0.5));
}

TEST_CASE("titles stay text in plots and tables") {
  const Catalogue catalogue = sample_giving({101, 194, 440, 1000});
  CHECK_THAT(draw(catalogue.plots.at(0), catalogue), Contains(">Fast &amp; &lt;slow>, MiB/s<"));
  CHECK(Grid{{{.heading = "a"}}, {{"b|c"}}}.for_markdown() == "| a |\n|--:|\n| b\\|c |\n");
}

TEST_CASE("each published figure is listed once, and is on the page") {
  const std::string file = "tools/accuracy/measurements.yaml";
  const std::string page = scenarios::read_bytes("docs/accuracy.md");
  std::set<std::string> seen;
  for (const std::string& id : ids_of(parse_catalogue(scenarios::read_bytes(file), file))) {
    CAPTURE(id);
    CHECK(seen.insert(id).second);
    CHECK(page.find(id) != std::string::npos);
  }
  CHECK(seen.size() == 224);
}

}  // namespace
}  // namespace hcasim::tools::accuracy
