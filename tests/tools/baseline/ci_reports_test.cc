// junit.xml and results.csv, as libxml2 and Python read them.
#include <nlohmann/json.hpp>

#include "tests/tools/baseline/project.h"
#include "tools/output/write_reports.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using nlohmann::json;
using namespace std::string_literals;

json csv_rows(const Workspace& workspace, const std::string& file) {
  const Finished parsed = workspace.finish(workspace.start(
      {"python3", "-c",
       "import csv, json, sys; file = open(sys.argv[1], newline='', encoding='utf-8');"
       "print(json.dumps(list(csv.DictReader(file, strict=True))))",
       file}));
  INFO(parsed.err);
  REQUIRE(parsed.status == 0);
  return json::parse(parsed.out);
}

TEST_CASE_METHOD(Project, "a run's three reports agree") {
  const std::string expectation = "expect.iops.max=1";
  REQUIRE(hcasim({"run", "s/reads.yaml", "--set", expectation, "--out", "out"}).status == 1);
  const json points = json::parse(read("out/results.json"))["points"];
  const json rows = csv_rows(*this, "out/results.csv");
  REQUIRE(rows.size() == 2);
  for (const auto& [name, value] : points[1]["metrics"].items()) {
    CHECK(std::stod(rows[1].at(name).get<std::string>()) == value);
  }
  CHECK(std::stod(rows[1]["breakdown_us.wire"].get<std::string>()) ==
        points[1]["breakdown_us"]["wire"]);
  CHECK(rows[1]["workload.queue_depth"] == "2");
  CHECK(rows[1]["passed"] == "false");
  CHECK(xpath("out/junit.xml", "concat(//testsuite/@failures, count(//failure))") == "22");
  CHECK(xpath("out/junit.xml", "string(//testcase[2]/@name)") ==
        "workload.queue_depth=2, workload.invalidation=remote");
  CHECK_THAT(xpath("out/junit.xml", "string(//failure/@message)"), Contains("iops"));
}

TEST_CASE_METHOD(Project, "reports do not say where the scenario lay") {
  write("s/failing.yaml", small_reads + "expect: {iops: {max: 1}}");
  REQUIRE(hcasim({"run", path("s/failing.yaml"), "--out", "out"}).status == 1);
  CHECK_THAT(read("out/junit.xml") + read("out/results.csv"),
             Contains("failing.yaml:") && !Contains(path("s")));
}

TEST_CASE_METHOD(Project, "any bytes stay text in junit.xml") {
  const std::string name = "<a b='c'>&amp;\"]]>\t\n\r\x1b\0\xff\xed\xa0\x80\uffff é"s;
  const std::string shown = "<a b='c'>&amp;\"]]>\t\n␍␛␀����� é";
  tools::write_reports(path(""), "{}",
                       {name, {{.label = name, .failures = {name}, .notes = {name}}}});
  CHECK(xpath("junit.xml", "string(//testcase/@classname)") == shown);
  CHECK(xpath("junit.xml", "string(//testcase/@name)") == shown);
  CHECK(xpath("junit.xml", "string(//failure)") == shown + "\n");
  CHECK(xpath("junit.xml", "string(//system-out)") == shown + "\n");
  CHECK(csv_rows(*this, "results.csv").at(0).at("name") == shown);
}

TEST_CASE_METHOD(Workspace, "no cell of results.csv is a formula, and numbers stay numbers") {
  const std::vector<std::pair<std::string, std::string>> cells{
      {"=1+1", "'=1+1"},   {"+A1", "'+A1"},   {"-2+3", "'-2+3"},        {"@SUM(A1)", "'@SUM(A1)"},
      {"  =A1", "'  =A1"}, {"\t=A", "'\t=A"}, {"\r=A1", "␍=A1"},        {"-inf", "'-inf"},
      {"-2.5", "-2.5"},    {"a-b", "a-b"},    {"-1.5e-07", "-1.5e-07"}, {"a,\"=b\"", "a,\"=b\""}};
  tools::Sheet sheet{"sheet"};
  for (const auto& [text, expected] : cells) sheet.rows.push_back({.params = {{"=key", text}}});
  sheet.rows.back().figures = {{"late", "1"}};
  tools::write_reports(path(""), "{}", sheet);

  const json rows = csv_rows(*this, "results.csv");
  REQUIRE(rows.size() == cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    CHECK(rows[row].at("'=key") == cells[row].second);
    CHECK(rows[row].at("late") == (row + 1 == cells.size() ? "1" : ""));
  }
}

TEST_CASE_METHOD(Project, "exec reports its program as one test") {
  REQUIRE(hcasim({"exec", "--out", "out", "--", "sh", "-c", "exit 3"}).status == 3);
  CHECK_THAT(xpath("out/junit.xml", "string(//testcase[@name='sh']/failure/@message)"),
             Contains("3"));
  CHECK(csv_rows(*this, "out/results.csv").at(0).at("exit_status") == "3");
  REQUIRE(hcasim({"exec", "--out", "out", "--", "true"}).status == 0);
  CHECK(xpath("out/junit.xml", "concat(count(//testcase), count(//failure))") == "10");
}

TEST_CASE_METHOD(Project, "validate reports each case, and an allowed finding fails none",
                 "[slow]") {
  Arguments arguments{"validate",        "--device", "connectx3", "--case",
                      "invalidate-send", "--out",    "out"};
  REQUIRE(hcasim(arguments).status == 1);
  CHECK_THAT(xpath("out/junit.xml", "string(//testcase[@name='invalidate-send']/failure/@message)"),
             Catch::StartsWith("wc-field-stale: "));
  CHECK(csv_rows(*this, "out/results.csv").at(0).at("findings") == "wc-field-stale");

  arguments.insert(arguments.end(), {"--allow", "wc-field-stale"});
  REQUIRE(hcasim(arguments).status == 0);
  CHECK(xpath("out/junit.xml", "count(//failure)") == "0");
  CHECK_THAT(xpath("out/junit.xml", "string(//system-out)"), Contains("wc-field-stale: "));
  CHECK(csv_rows(*this, "out/results.csv").at(0).at("passed") == "true");
}

}  // namespace
}  // namespace hcasim::test
