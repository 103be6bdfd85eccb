// Comparing a run with a baseline.
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/yaml.h"
#include "tests/tools/baseline/project.h"
#include "tools/baseline/baseline_file.h"
#include "tools/baseline/comparison_text.h"

namespace hcasim::test {
namespace {

namespace baseline = tools::baseline;
using baseline::Figures;
using baseline::Verdict;
using Catch::Contains;
using Lines = std::vector<std::string>;

const std::string slower_target = "workload.target_service_time=1us";

baseline::PointComparison compared(const Figures& before, const Figures& after,
                                   const std::string& tolerances = "") {
  std::vector<baseline::Tolerance> read;
  const scenarios::ValuePtr document = scenarios::parse_yaml(tolerances, "base.yaml");
  for (const scenarios::Entry& entry : document->entries) {
    read.push_back(baseline::read_tolerance(entry));
  }
  return baseline::compare({"s", {{"p", before}}}, {"s", {{"p", after}}}, read).points.at(0);
}

Verdict verdict_on(const char* before, const char* after, const std::string& tolerances) {
  return compared({{"x_us", before}}, {{"x_us", after}}, tolerances).verdict;
}

TEST_CASE("a figure must match to the last bit, and the report shows the digit that differs") {
  CHECK(verdict_on("8.250", "8.25", "") == Verdict::same);
  CHECK(verdict_on("8.25", "8.250000000000002", "") == Verdict::moved);
  CHECK(drift_lines(compared({{"x_us", "8.25"}}, {{"x_us", "8.250001"}})) ==
        Lines{"x_us: 8.2500000 -> 8.2500010, +0.0000010 (+1.2e-05%)"});
  CHECK(drift_lines(compared({{"packets", "0"}, {"old", "1"}}, {{"packets", "2"}, {"new", "3"}})) ==
        Lines{"packets: 0 -> 2, +2", "old: 1 -> absent", "new: absent -> 3"});
}

TEST_CASE("a tolerance is inclusive, works both ways, and is the larger of its bounds") {
  CHECK(verdict_on("1", "1.1", "x_us: {absolute: 0.1}") == Verdict::tolerated);
  CHECK(verdict_on("1", "1.1001", "x_us: {absolute: 0.1}") == Verdict::moved);
  CHECK(verdict_on("200", "196", "x_us: {relative: 2%}") == Verdict::tolerated);
  CHECK(verdict_on("200", "195.9", "x_us: {relative: 0.02}") == Verdict::moved);
  CHECK(verdict_on("200", "204", "x_us: {relative: 2%, absolute: 1}") == Verdict::tolerated);
  CHECK(verdict_on("200", "204.5", "x_us: {relative: 2%, absolute: 1}") == Verdict::moved);
  CHECK(verdict_on("0", "1", "x_us: {relative: 2%, absolute: 1}") == Verdict::tolerated);
  CHECK(verdict_on("1", "nan", "x_us: {absolute: 1e300}") == Verdict::moved);
}

TEST_CASE("a figure's own tolerance wins over patterns, and a longer pattern over a shorter") {
  CHECK(verdict_on("1", "2", "'*': {absolute: 1}") == Verdict::tolerated);
  CHECK(verdict_on("1", "2", "'*': {absolute: 1}\n'*_us': {absolute: 0}") == Verdict::moved);
  CHECK(verdict_on("1", "2", "'x*_us*': {absolute: 1}\nx_us: {absolute: 0}") == Verdict::moved);
  CHECK(verdict_on("1", "2", "iops: {absolute: 1}") == Verdict::moved);
}

TEST_CASE("stages share the latency's tolerance, and all that moved explain a failure") {
  const auto point = [](const char* mean, const char* pcie, const char* wire) {
    return Figures{
        {"latency_mean_us", mean}, {"breakdown_us.pcie", pcie}, {"breakdown_us.wire", wire}};
  };
  const std::string tenth = "latency_mean_us: {relative: 10%}\n";
  const Figures stored = point("10", "1", "9");
  CHECK(compared(stored, point("11", "2", "9"), tenth).verdict == Verdict::tolerated);
  CHECK(compared(stored, point("10", "3", "7"), tenth).verdict == Verdict::moved);
  CHECK(
      compared(stored, point("11", "2", "9"), tenth + "breakdown_us.pcie: {absolute: 0}").verdict ==
      Verdict::moved);
  CHECK(drift_lines(compared(stored, point("11.25", "1.5", "9.75"), tenth)) ==
        Lines{"latency_mean_us: 10.000 -> 11.250, +1.250 (+12.5%), allowed 1.000",
              "stage wire: 9.000 -> 9.750, +0.750 (+8.3%), allowed 1.000",
              "stage pcie: 1.000 -> 1.500, +0.500 (+50.0%), allowed 1.000"});
}

TEST_CASE("a tolerance that is unclear is refused") {
  for (const char* text : {"x: 1", "x: {}", "x: {relative: 2}", "x: {relative: -1%}",
                           "x: {absolute: 5ns}", "x: {absolute: nan}", "x: {relativ: 1%}"}) {
    INFO(text);
    CHECK_THROWS_AS(compared({}, {}, text), scenarios::LoadError);
  }
}

TEST_CASE("the frozen baseline of format 1 opens whole") {
  const baseline::BaselineFile file{"tests/tools/baseline/format_1.yaml",
                                    baseline::Purpose::compare};
  const baseline::Baseline& stored = file.contents();
  REQUIRE(stored.tolerances.size() == 2);
  CHECK(tolerance_for(stored.tolerances, "latency_mean_us")->allowance(1) == 0.05);
  CHECK(tolerance_for(stored.tolerances, "latency_mean_us")->allowance(100) == 1);
  CHECK(tolerance_for(stored.tolerances, "qp_cache_misses")->allowance(4) == 2);
  CHECK(stored.scenarios.at("ping.yaml").points.at(baseline::label_of({})) ==
        Figures{{"packets", "2"}});

  const baseline::Record& reads = stored.scenarios.at("iser/reads.yaml");
  const scenarios::Study study = scenarios::parse_study(
      small_reads + "sweep: {workload.queue_depth: [1], workload.io_size: [4KiB]}", "reads.yaml");
  CHECK(reads.name == "Reads: \"small\" ones");
  CHECK(reads.points.at(baseline::label_of(study, 0)) ==
        Figures{{"latency_mean_us", "8.25"},
                {"qp_cache_misses", "4"},
                {"breakdown_us.wire", "1.5e-05"},
                {"negotiated.invalidation", "remote"}});
}

TEST_CASE_METHOD(Project, "a slower run fails, and names what moved and in which stage") {
  REQUIRE(update({"s/reads.yaml"}).status == 0);
  const std::string stored = read("base.yaml");
  const Finished slower = compare({"s/reads.yaml", "--set", slower_target, "--out", "out"});
  CHECK(slower.status == 1);
  CHECK_THAT(slower.out, Contains("moved: workload.invalidation=remote, workload.queue_depth=1") &&
                             Contains("stage target") && Contains("+1.000") &&
                             Contains("DIFFERS from the baseline base.yaml: 2 points moved"));
  CHECK(xpath("out/junit.xml", "count(//failure[@type='baseline'])") == "2");
  CHECK_THAT(xpath("out/junit.xml", "string(//failure)"),
             Contains("latency_mean_us: ") && Contains("stage target: "));
  CHECK(read("base.yaml") == stored);

  tolerate("'*': {relative: 50%, absolute: 2}");
  tolerate("iosp: {absolute: 1}");
  const Finished tolerated = compare({"s/reads.yaml", "--set", slower_target});
  CHECK(tolerated.status == 0);
  CHECK_THAT(tolerated.out, Contains("2 points within tolerance") &&
                                Contains("'iosp' covers no figure; did you mean 'iops'?"));
}

TEST_CASE_METHOD(Project, "missing and new points fail, also in junit.xml") {
  REQUIRE(update().status == 0);
  edit("s/reads.yaml", "[1, 2]", "[1, 3]");
  std::filesystem::remove(path("s/more/single.yaml"));
  const Finished finished = compare({"s/reads.yaml", "--out", "out"});
  CHECK(finished.status == 1);
  CHECK_THAT(finished.out, Contains("1 point the same, 1 new, 2 missing"));
  CHECK(xpath("out/junit.xml", "concat(//testsuite/@tests, ' ', //testsuite/@failures)") == "4 3");
  CHECK_THAT(xpath("out/junit.xml", "string(//testcase[@classname='single']/failure/@message)"),
             Contains("missing"));
}

TEST_CASE_METHOD(Project, "a part of a folder can be compared with the folder's baseline") {
  REQUIRE(update().status == 0);
  const Finished part = compare({"s/more", "--out", "out"});
  CHECK(part.status == 0);
  CHECK_THAT(part.out, Contains("also has reads.yaml, which this run left out"));
  CHECK(xpath("out/junit.xml", "concat(//testsuite/@tests, ' ', //testsuite/@failures)") == "1 0");
  edit("s/more/single.yaml", "name: single", "name: renamed");
  CHECK_THAT(compare({"s/more"}).out, Contains("1 point new, 1 missing"));
}

TEST_CASE_METHOD(Project, "a point is known by its scenario and settings, not by its place") {
  REQUIRE(update().status == 0);
  const std::string stored = read("base.yaml");
  write("s/reads.yaml",
        "name: reads\n" + small_reads +
            "sweep: {workload.invalidation: [remote], workload.queue_depth: [2, 1]}");
  std::filesystem::rename(path("s"), path("moved"));
  CHECK(update({path("moved/more/single.yaml"), "./moved/reads.yaml"}, "again.yaml").status == 0);
  CHECK(read("again.yaml") == stored);
  std::filesystem::rename(path("moved/reads.yaml"), path("moved/more/renamed.yaml"));
  CHECK(compare({"moved"}).status == 0);
}

TEST_CASE_METHOD(Project, "scenarios with one name are told apart by their files") {
  write("twins/a.yaml", "name: twin\n" + small_reads);
  write("twins/z/a.yaml", boost::replace_all_copy(read("twins/a.yaml"), "4KiB", "8KiB"));
  REQUIRE(update({"twins"}).status == 0);
  CHECK(compare({"twins/z/a.yaml", "twins/a.yaml"}).status == 0);
  CHECK_THAT(compare({"twins/z/a.yaml"}).out, Contains("MATCHES") && Contains("also has a.yaml"));
}

TEST_CASE_METHOD(Project, "a stored results.json serves as a baseline") {
  write("lossy.yaml", small_reads + "sweep: {faults: [[loss: {rate: 1.0e-9}]], seed: [1]}");
  REQUIRE(hcasim({"run", "lossy.yaml", "--out", "old"}).status == 0);
  CHECK(compare({"lossy.yaml"}, "old/results.json").status == 0);
  CHECK(compare({"lossy.yaml", "--set", slower_target}, "old/results.json").status == 1);
  CHECK_THAT(update({"lossy.yaml"}, "old/results.json").err, Contains("but not updated"));
  edit("old/results.json", "\"format\": 1", "\"format\": 2");
  CHECK_THAT(compare({"lossy.yaml"}, "old/results.json").err, Contains("newer"));
}

TEST_CASE_METHOD(Project, "a baseline that --out would replace is refused, and kept") {
  write("reads.yaml", small_reads);
  REQUIRE(hcasim({"run", "reads.yaml", "--out", "out"}).status == 0);
  const std::string before = read("out/results.json");
  const Finished compared =
      compare({"reads.yaml", "--set", slower_target, "--out", "out/"}, "./out/results.json");
  CHECK(compared.status == 2);
  CHECK_THAT(compared.err, Contains("--out would replace the baseline"));
  CHECK(read("out/results.json") == before);
  CHECK(update({"reads.yaml", "--out", "new"}, "new/results.json").status == 2);
  CHECK(update({"reads.yaml", "--out", "out"}, "out/base.yaml").status == 0);
}

TEST_CASE_METHOD(Project, "a file that will not do is refused at once, and left as it is") {
  const std::string head = "hcasim: baseline\nformat: 1\n";
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"hcasim: baseline\nformat: 2\nnovel: 1\n", "base.yaml:2:9: this baseline has format 2"},
      {swept_reads, "this is a scenario"},
      {"Notes of mine.\n", "neither a baseline"},
      {head + "<<<<<<< HEAD\n", "base.yaml:3:1: a merge conflict"},
      {head + "tolerance:\nscenarios:\n", "did you mean 'tolerances'"},
      {head + "scenarios: {a: {name: a, points: {p: {iops: fast}}}}", "no value for 'iops'"},
  }));
  write("base.yaml", text);
  for (const Finished& finished : {compare({"s", "--out", "out"}), update({"s", "--out", "out"})}) {
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, Contains(cause));
    CHECK(finished.out.empty());
  }
  CHECK(read("base.yaml") == text);
  CHECK_FALSE(has("out"));
}

TEST_CASE_METHOD(Project, "a baseline that is absent or empty passes nothing") {
  CHECK_THAT(compare().err, Contains("no such baseline"));
  write("base.yaml", "");
  CHECK(compare().status == 2);
  CHECK(update({"s"}, "s").status == 2);
}

TEST_CASE_METHOD(Project, "a baseline among the scenarios is not taken for one") {
  REQUIRE(update({"s"}, "s/base.yaml").status == 0);
  CHECK(compare({"s"}, "s/base.yaml").status == 0);
  CHECK(hcasim({"run", "s/base.yaml", "s/reads.yaml"}).status == 0);  // as from s/*.yaml
  CHECK_THAT(hcasim({"run", "s/base.yaml"}).err, Contains("is a baseline"));
}

}  // namespace
}  // namespace hcasim::test
