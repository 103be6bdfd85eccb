// --update-baseline.
#include <nlohmann/json.hpp>

#include "tests/tools/baseline/project.h"
#include "tools/baseline/baseline_file.h"

namespace hcasim::test {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

const Project::Arguments with_slower_target{"s", "--set", "workload.target_service_time=1us"};

TEST_CASE_METHOD(Project, "an update keeps tolerances, comments, line ends and a byte-order mark") {
  REQUIRE(update().status == 0);
  tolerate("iops: {relative: 0.50%}  # agreed in review");
  tolerate("\"*_us\":\n    # one cycle\n    absolute: 0.002");
  edit("base.yaml", "    name: single\n",
       "\n    # it's the \"smoke\" test\n    name: single # #1\n");
  std::string edited = read("base.yaml") + "# The end.\n";
  if (GENERATE(false, true)) edited = "\ufeff" + boost::replace_all_copy(edited, "\n", "\r\n");
  write("base.yaml", edited);

  CHECK_THAT(update(with_slower_target).out,
             Contains("stage target") && Contains("3 points moved"));
  CHECK(read("base.yaml") != edited);
  CHECK(compare(with_slower_target).status == 0);
  CHECK(update().status == 0);
  CHECK(read("base.yaml") == edited);
}

TEST_CASE_METHOD(Project, "an update drops what has gone, but not its comments") {
  REQUIRE(update().status == 0);
  edit("base.yaml", "name: single\n", "name: single  # worth keeping\n");
  fs::remove(path("s/more/single.yaml"));
  edit("s/reads.yaml", "[1, 2]", "[1]");
  CHECK(update().status == 0);
  CHECK_THAT(read("base.yaml"),
             Contains("# worth keeping\n") && !Contains("single") && !Contains("queue_depth=2"));
  CHECK(compare().status == 0);
}

TEST_CASE_METHOD(Project, "an update settles a comparison, however many files have gone") {
  write("s/more/third.yaml", "name: third\n" + small_reads);
  REQUIRE(update().status == 0);
  fs::remove_all(path("s/more"));
  if (GENERATE(false, true)) {
    fs::remove(path("s/reads.yaml"));
    write("s/new.yaml", "name: new\n" + small_reads);
  }
  CHECK(compare().status == 1);
  CHECK_THAT(update().out, Contains("missing"));
  CHECK(compare().status == 0);
}

TEST_CASE_METHOD(Project, "an update from a part of the run keeps the rest") {
  REQUIRE(update().status == 0);
  const std::string whole = read("base.yaml");
  for (const Arguments& part :
       {Arguments{"s/more"}, Arguments{"s/reads.yaml", "--set", "workload.queue_depth=2"}}) {
    CHECK(update(part).status == 0);
    CHECK(read("base.yaml") == whole);
  }
  write("s/more/reads.yaml", "name: other reads\n" + small_reads);
  CHECK_THAT(update({"s/more/reads.yaml"}).out, Contains("1 new") && Contains("It keeps 3"));
  CHECK(compare().status == 0);
}

TEST_CASE_METHOD(Project, "neither a failed run nor a shard updates a baseline") {
  REQUIRE(update({"s/more"}).status == 0);
  const std::string stored = read("base.yaml");
  write("s/failing.yaml", small_reads + "expect: {iops: {max: 1}}");
  const Finished failed = update();
  CHECK(failed.status == 1);
  CHECK_THAT(failed.out, Contains("was not updated"));
  CHECK(update({"s/reads.yaml", "--shard", "1/2", "--out", "out"}).status == 2);
  CHECK(read("base.yaml") == stored);
}

TEST_CASE_METHOD(Project, "a merge makes and checks the same baseline as one run") {
  REQUIRE(update().status == 0);
  for (const std::string shard : {"1", "2"}) {
    REQUIRE(hcasim({"run", "s", "--shard", shard + "/2", "--out", "parts/" + shard}).status == 0);
  }
  fs::remove_all(path("s"));
  const auto merge = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"merge", "parts/1", "parts/2", "--out", "out"});
    return hcasim(arguments).status;
  };
  CHECK(merge({"--baseline", "merged.yaml", "--update-baseline"}) == 0);
  CHECK(read("merged.yaml") == read("base.yaml"));
  CHECK(merge({"--baseline", "base.yaml"}) == 0);
  edit("base.yaml", "retransmits: 0", "retransmits: 1");
  CHECK(merge({"--baseline", "base.yaml"}) == 1);
  CHECK(xpath("out/more/single/junit.xml", "string(//failure/@message)") ==
        "retransmits: 1 -> 0, -1 (-100.0%)");
}

TEST_CASE_METHOD(Project, "an update writes through a link, and keeps the file's mode") {
  fs::create_symlink("store/real.yaml", path("base.yaml"));
  REQUIRE(update({"s/more"}).status == 0);
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  permissions(path("store/real.yaml"), mode);
  REQUIRE(update().status == 0);
  CHECK(is_symlink(path("base.yaml")));
  CHECK(status(path("store/real.yaml")).permissions() == mode);
  CHECK_THAT(read("store/real.yaml"), Contains("name: reads"));
}

TEST_CASE_METHOD(Project, "an update that runs out of room leaves the old baseline whole") {
  REQUIRE(update({"s/more"}, "store/base.yaml").status == 0);
  const std::string stored = read("store/base.yaml");
  // The limit is in blocks of 512 bytes, and spares a pipe.
  const Finished finished = finish(start(
      {"sh", "-c",
       R"((trap '' XFSZ; ulimit -f 2; "$0" run s --baseline store/base.yaml --update-baseline) 2>&1 | cat)",
       HCASIM_COMMAND}));
  CHECK_THAT(finished.out, Contains("cannot write") && Contains("base.yaml"));
  CHECK(read("store/base.yaml") == stored);
  CHECK(std::distance(fs::directory_iterator{path("store")}, {}) == 1);
}

TEST_CASE_METHOD(Project, "a baseline named .json is JSON") {
  REQUIRE(update({"s"}, "base.json").status == 0);
  auto stored = nlohmann::json::parse(read("base.json"));
  CHECK(stored["format"] == 1);
  CHECK(stored["scenarios"]["more/single.yaml"]["points"]["(no sweep)"]["iops"] > 0);
  stored["tolerances"]["iops"]["relative"] = 0.01;
  write("base.json", stored.dump());
  REQUIRE(update(with_slower_target, "base.json").status == 0);
  CHECK(nlohmann::json::parse(read("base.json"))["tolerances"] == stored["tolerances"]);
}

TEST_CASE_METHOD(Workspace, "any name, and a setting of any length, comes back from the file") {
  using namespace tools::baseline;
  const fs::path file = path(GENERATE("base.yaml", "base.json"));
  Records records;
  for (const std::string name : {"null", "a: b #c", "- 'x' \"y\\", "[{", "*z", "two\nlines\t",
                                 " é ", "\ufeff", "1e3", "---"}) {
    records[name] = {name, {{label_of({name + std::string(2000, 'x')}), {{name, "1e-07"}}}}};
  }
  REQUIRE(BaselineFile(file, Purpose::update).store(records));
  const BaselineFile again{file, Purpose::update};
  for (const auto& [name, record] : records) {
    CHECK(again.contents().scenarios.at(name).name == name);
    CHECK(again.contents().scenarios.at(name).points == record.points);
  }
  CHECK_FALSE(again.store(records));
}

}  // namespace
}  // namespace hcasim::test
