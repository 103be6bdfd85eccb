// The validate command, on Debian's providers.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

class Validating : public Workspace {
 public:
  Finished validate(std::vector<std::string> options, const std::string& device = "connectx3") {
    options.insert(options.begin(), {"validate", "--device", device, "--out", "out"});
    return hcasim(std::move(options));
  }

  nlohmann::json results() const { return nlohmann::json::parse(read("out/results.json")); }

  // Each as RULE:CASE.
  std::set<std::string> findings() const {
    std::set<std::string> found;
    const nlohmann::json all = results();
    for (const nlohmann::json& point : all.at("points")) {
      CHECK(point.at("failures").empty());
      const std::string name = point.at("params").at("case");
      for (const nlohmann::json& finding : point.at("findings")) {
        found.insert(finding.at("rule").get<std::string>() + ":" + name);
      }
    }
    return found;
  }
};

TEST_CASE_METHOD(Validating, "a provider's crash is a finding, and the other cases still run") {
  const Finished run = validate({"--case", "window-unbind*", "--case", "both-ways"});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, Catch::Contains("a segmentation fault in ibv_bind_mw"));
  CHECK_THAT(run.out, Catch::Contains("2 of 3 cases passed"));
  CHECK_THAT(run.out, Catch::Contains("validate --device connectx3 --case window-unbind-null"));
  CHECK(findings() == std::set<std::string>{"provider-crash:window-unbind-null"});
  CHECK(std::filesystem::is_empty(path("tmp")));
}

TEST_CASE_METHOD(Validating, "a provider's endless loop is a finding", "[slow]") {
  const Finished run = finish(
      start({std::string{"LD_PRELOAD="} + SPINNING_VERB, HCASIM_COMMAND, "validate", "--device",
             "connectx3", "--out", "out", "--case", "cq-grow", "--case", "cq-full"}));
  CHECK_THAT(run.out, Catch::Contains("an endless loop in ibv_resize_cq"));
  CHECK(findings() == std::set<std::string>{"provider-hang:cq-grow"});
}

TEST_CASE_METHOD(Validating, "a finding that is allowed is reported, and does not fail") {
  const auto status_with = [this](const std::string& allowance) {
    return validate({"--case", "window-unbind-null", "--allow", allowance}).status;
  };
  CHECK(status_with("provider-hang") == 1);
  CHECK(status_with("provider-crash:window-1") == 1);
  CHECK(status_with("provider-crash:window-*") == 0);
  CHECK(status_with("provider-crash") == 0);
  CHECK(results().at("points").at(0).at("findings").at(0).at("allowed") == true);
}

TEST_CASE_METHOD(Validating, "a seed chooses a mix, and the report says what it could not see") {
  const auto metrics_with = [this](const std::string& seed) {
    const Finished run = validate({"--case", "mix-1", "--seed", seed});
    CHECK(run.status == 0);
    CHECK_THAT(run.out, Catch::Contains("--seed " + seed + " --case mix-1"));
    CHECK_THAT(run.out, Catch::Contains("Not checked: barrier-missing"));
    return results().at("points").at(0).at("metrics").dump();
  };
  const std::string first = metrics_with("7");
  CHECK(metrics_with("7") == first);
  CHECK(metrics_with("8") != first);
}

TEST_CASE_METHOD(Validating, "a libdir gives the provider, or says that it cannot") {
  REQUIRE(validate({"--case", "both-ways"}).status == 0);
  const std::filesystem::path installed = results().at("provider").get<std::string>();
  create_directories(path("my lib"));
  copy_file(installed, path("my lib") / installed.filename());

  CHECK(validate({"--case", "both-ways", "--libdir", "my lib"}).status == 0);
  CHECK(results().at("provider") == (canonical(path("my lib")) / installed.filename()).string());

  const Finished other = validate({"--libdir", "my lib"}, "tavor");
  CHECK(other.status == 2);
  CHECK_THAT(other.err, Catch::Contains("no provider that loads for the tavor"));
}

TEST_CASE_METHOD(Validating, "validate names what is wrong with its options") {
  const auto complaint = [this](const std::string& option, const std::string& value) {
    const Finished run = validate({option, value}, "x722");
    CHECK(run.status == 2);
    return run.err;
  };
  CHECK_THAT(complaint("--allow", "wq-overun"), Catch::Contains("did you mean 'wq-overrun'"));
  CHECK_THAT(complaint("--allow", "wq-overrun:ful-sq"), Catch::Contains("did you mean 'full-sq'"));
  CHECK_THAT(complaint("--case", "srq-full"),
             Catch::Contains("the x722 lacks what 'srq-full' needs"));
  CHECK_THAT(complaint("--libdir", "absent"), Catch::Contains("is no folder"));
  CHECK_THAT(complaint("--libdir", "."), Catch::Contains("has no provider"));
}

// Each line of the file is a RULE:CASE that docs/validate.md accounts for.
void check_known_findings(Validating& validating, const std::string& device) {
  std::set<std::string> known;
  std::ifstream file{std::string{KNOWN_FINDINGS} + "/" + device + ".txt"};
  for (std::string line; std::getline(file, line);) known.insert(line);
  const Finished run = validating.validate({}, device);
  INFO(run.out << run.err);
  REQUIRE(run.status == 1);
  CHECK(validating.findings() == known);
}

TEST_CASE_METHOD(Validating, "Debian's provider has its known findings on connectx3", "[.]") {
  check_known_findings(*this, "connectx3");
}

TEST_CASE_METHOD(Validating, "Debian's provider has its known findings on tavor", "[.]") {
  check_known_findings(*this, "tavor");
}

TEST_CASE_METHOD(Validating, "Debian's provider has its known findings on arbel", "[.]") {
  check_known_findings(*this, "arbel");
}

TEST_CASE_METHOD(Validating, "Debian's provider has its known findings on x722", "[.]") {
  check_known_findings(*this, "x722");
}

}  // namespace
}  // namespace hcasim::test
