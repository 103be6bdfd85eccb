#include "tools/report/sensitivity.h"

#include <catch2/catch.hpp>
#include <functional>
#include <nlohmann/json.hpp>

#include "tests/scenarios/load/samples.h"
#include "tests/tools/workspace.h"
#include "tools/report/sensitivity_json.h"
#include "tools/report/sensitivity_text.h"
#include "tools/sensitivity/search.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using nlohmann::json;

// A latency as a formula of a point's configuration, in place of a simulation. Negative fails.
using Formula = std::function<double(const scenarios::Scenario&)>;

const std::string two_policies = iser_sample + R"(sweep:
  workload.invalidation: [local_awaited, remote]
compare: workload.invalidation
)";

scenarios::Invalidation policy_of(const scenarios::Scenario& point) {
  return std::get<scenarios::IserSettings>(point.workload).invalidation;
}

bool is_remote(const scenarios::Scenario& point) {
  return policy_of(point) == scenarios::Invalidation::remote;
}

const hca::Config& card_of(const scenarios::Scenario& point) { return point.nodes[0].config.card; }

// -1 at the low end of the range, 0 at the preset's value and 1 at the high end.
double end_of(const scenarios::Scenario& point, Cycles hca::Config::*cost) {
  const Cycles usual = presets::connectx3().config().card.*cost;
  return card_of(point).*cost < usual ? -1 : card_of(point).*cost > usual ? 1 : 0;
}

struct Analysis {
  Analysis(const std::string& scenario, const Formula& latency)
      : outcome{scenarios::parse_study(scenario, "test.yaml")} {
    const auto result = [&](const scenarios::Scenario& point) {
      const double value = latency(point);
      return value < 0 ? scenarios::PointResult{.failures = {"it stalled\n  badly"}}
                       : scenarios::PointResult{.metrics = {{"latency_mean_us", value}}};
    };
    for (std::size_t point = 0; point < outcome.study.size(); ++point) {
      outcome.points.push_back(result(outcome.study.point(point)));
    }
    const tools::Assumptions assumptions{outcome.study};
    const auto found = find_sensitivity(outcome, assumptions, [&](const auto& trials, auto) {
      std::vector<scenarios::PointResult> results;
      for (const tools::Trial& trial : trials) {
        results.push_back(result(assumptions.vary(trial.point, trial.variant)));
      }
      return results;
    });
    all = json::parse(sensitivity_json(found).dump());
    figures = all["figures"];
    text = sensitivity_text(outcome.study, found);
  }

  tools::Outcome outcome;
  json all;
  json figures;
  std::string text;
};

std::vector<std::string> labels_in(const std::string& scenario) {
  const scenarios::Study study = scenarios::parse_study(scenario, "test.yaml");
  const tools::Assumptions assumptions{study};
  std::vector<std::string> labels;
  for (const tools::Assumption& assumption : assumptions.list()) labels.push_back(assumption.label);
  return labels;
}

TEST_CASE("a cost that both points pay drives no difference") {
  const Analysis found{
      two_policies, [](const auto& point) {
        return 20 + 5 * end_of(point, &hca::Config::bind) +
               (is_remote(point) ? -4 - end_of(point, &hca::Config::invalidate) : 0);
      }};
  REQUIRE(found.figures.size() == 1);
  const json& figure = found.figures[0];
  CHECK(figure["nominal"] == -4);
  CHECK(figure["range"] == json{-5, -3});
  CHECK(figure["drivers"] ==
        R"([{"parameter": "invalidate", "at_low": -3, "at_high": -5, "swing": 2}])"_json);
  CHECK(figure["ranking"] == "holds");
  // It does change the share.
  CHECK(figure["range_percent"][0].get<double>() == Approx(-100.0 * 5 / 15));
  CHECK(figure["range_percent"][1].get<double>() == Approx(-100.0 * 3 / 25));
}

TEST_CASE("a flip that no parameter causes alone is found, with only those that it needs") {
  const Analysis found{two_policies, [](const auto& point) {
                         if (!is_remote(point)) return 20.0;
                         return 16 + 3 * end_of(point, &hca::Config::bind) -
                                2 * end_of(point, &hca::Config::invalidate) +
                                end_of(point, &hca::Config::fast_register) / 2;
                       }};
  const json& figure = found.figures.at(0);
  CHECK(figure["range_alone"] == json{-7, -1});
  CHECK(figure["range"] == json{-9.5, 1.5});
  CHECK(figure["highest_at"].size() == 3);
  CHECK(figure["ranking"] == "can_flip");
  CHECK(figure["flipped_by"] == R"([{"bind": "600", "invalidate": "30"}])"_json);
  CHECK_THAT(found.text, Contains("Flips with bind=600 and invalidate=30, together"));
}

TEST_CASE("a flip between two rows is found though both stay ahead of the reference") {
  const Analysis found{iser_sample + R"(sweep:
  workload.invalidation: [local_awaited, local_posted, remote]
compare: workload.invalidation
)",
                       [](const auto& point) {
                         if (is_remote(point)) return 10 + 2 * end_of(point, &hca::Config::bind);
                         return policy_of(point) == scenarios::Invalidation::local_posted ? 11.
                                                                                          : 20;
                       }};
  REQUIRE(found.figures.size() == 3);
  CHECK(found.figures[0]["ranking"] == "holds");
  CHECK(found.figures[1]["ranking"] == "holds");
  CHECK(found.figures[2]["reference"] == 1);
  CHECK(found.figures[2]["flipped_by"] == R"([{"bind": "600"}])"_json);
  CHECK_THAT(found.text, Contains("remote vs local_posted"));
}

TEST_CASE("a difference too small to show is a tie, and not a flip") {
  const auto ranking = [](double gap, double swing) {
    const Formula latency = [=](const auto& point) {
      return 100 + (is_remote(point) ? gap + swing * end_of(point, &hca::Config::bind) : 0);
    };
    return Analysis{two_policies, latency}.figures.at(0).at("ranking").get<std::string>();
  };
  CHECK(ranking(0.01, 0.02) == "tied");
  CHECK(ranking(1, 1.01) == "can_tie");
}

TEST_CASE("a capacity that matters is not ruled out with the others of its kind") {
  const Analysis found{iser_sample, [](const auto& point) {
                         return card_of(point).key_fifo_depth < 4 ? 12.0 : 10.0;
                       }};
  const json& figure = found.figures.at(0);
  CHECK(figure["range"] == json{10, 12});
  CHECK(figure["drivers"].size() == 1);
  CHECK(figure["drivers"][0]["parameter"] == "key_fifo");
  CHECK_FALSE(figure.contains("ranking"));
  CHECK_THAT(found.text, Contains("compares nothing"));
  CHECK(Analysis{iser_sample, [](const auto&) { return 1.0; }}.all["runs"] < found.all["runs"]);
}

TEST_CASE("a varied run that fails is listed, and is in no range") {
  const Analysis found{iser_sample, [](const auto& point) {
                         const double end = end_of(point, &hca::Config::bind);
                         return end > 0 ? -1 : 10 + end;
                       }};
  CHECK(found.figures.at(0)["range"] == json{9, 10});
  CHECK(found.figures[0]["drivers"][0]["at_high"].is_null());
  CHECK(found.all["failed_runs"] ==
        R"([{"point": 0, "with": {"bind": "600"}, "failure": "it stalled"}])"_json);
  CHECK_THAT(found.text, Contains("Point 0 with bind=600: it stalled"));
}

TEST_CASE("nothing is varied for points that failed") {
  const Analysis found{two_policies, [](const auto& point) { return is_remote(point) ? -1 : 1; }};
  CHECK(found.all["runs"] == 0);
  CHECK_THAT(found.text, Contains("Nothing was varied"));
}

TEST_CASE("only what is assumed and left to the preset is varied") {
  using Catch::VectorContains;
  const auto labels = labels_in(R"(
nodes: {a: {device: connectx3, bind: 50}, b: {device: connectx3, bind: 70}}
workload: {kind: iser, initiator: a, target: b}
sweep: {fabric.cable_delay: [1ns, 2ns]}
)");
  for (const std::string label : {"invalidate", "cpu_protocol", "port_buffer"}) {
    CHECK_THAT(labels, VectorContains(label));
  }
  for (const std::string label : {"bind", "cable_delay", "clock"}) {
    CHECK_THAT(labels, !VectorContains(label));
  }
}

TEST_CASE("a parameter that is set on one node is varied on the other") {
  const Analysis found{R"(nodes: {a: {device: connectx3, bind: 50}, b: {device: connectx3}}
workload: {kind: iser, initiator: a, target: b}
)",
                       [](const auto& point) {
                         return 1000.0 * static_cast<double>(raw(card_of(point).bind)) +
                                static_cast<double>(raw(point.nodes[1].config.card.bind));
                       }};
  CHECK(found.figures.at(0)["range"] == json{50'030, 50'600});
  CHECK_THAT(found.text, Contains("sets bind on a"));
}

TEST_CASE("two kinds of card vary apart, in hosts that vary together") {
  const auto labels = labels_in(R"(nodes: {a: {device: tavor}, b: {device: arbel}}
workload: {kind: perftest, test: write_lat, client: a, server: b}
)");
  for (const std::string label : {"tavor.doorbell_fifo", "arbel.doorbell_fifo", "cpu_protocol"}) {
    CHECK_THAT(labels, Catch::VectorContains(label));
  }
}

TEST_CASE("both ends of every preset's ranges are values that the parameter takes") {
  for (const presets::Preset* preset : presets::all_presets()) {
    presets::NodeConfig config = preset->config();
    for (const presets::Parameter& parameter : presets::parameters_of(config)) {
      for (const presets::Setting& setting : preset->settings) {
        if (setting.parameter != parameter.name || setting.low.empty()) continue;
        CAPTURE(preset->name, parameter.name);
        CHECK_NOTHROW(parameter.set(setting.low));
        CHECK_NOTHROW(parameter.set(setting.high));
      }
    }
  }
}

// The time of one invalidation. The second point sets its cost, at a value inside the range.
const std::string assumed_against_set = R"(nodes: {a: {device: connectx3}, b: {device: connectx3}}
queue_pairs: {p: {node: a, peer: q}, q: {node: b, peer: p}}
regions: {near: {node: a, size: 4KiB}}
fast_regions: {fast: {node: a}}
script:
- fast_reg: {qp: p, fast_region: fast, region: near}
- expect_send: {qp: p}
- measure: {name: end, steps: [local_inv: {qp: p, key: fast}, expect_send: {qp: p}]}
sweep:
  nodes.a: [{device: connectx3}, {device: connectx3, invalidate: 400}]
compare: nodes.a
)";

TEST_CASE_METHOD(Workspace, "sensitivity finds the model's own driver, whatever the jobs",
                 "[slow]") {
  write("s.yaml", assumed_against_set);
  const Finished plain = hcasim({"run", "s.yaml", "--out", "plain"});
  const Finished one = hcasim({"run", "s.yaml", "--out", "one", "--sensitivity", "-j1"});
  const Finished three = hcasim({"run", "s.yaml", "--out", "three", "--sensitivity", "-j3"});
  INFO(one.out << one.err);
  REQUIRE(one.status == 0);
  CHECK_THAT(one.out, Catch::StartsWith(plain.out) && Contains("Flips with invalidate=800, alone"));
  CHECK(three.out == one.out);
  CHECK(read("three/results.json") == read("one/results.json"));

  json results = json::parse(read("one/results.json"));
  const json figures = results["sensitivity"]["figures"];
  const auto figure = std::ranges::find_if(
      figures, [](const json& each) { return each["metric"] == "end_mean_us"; });
  REQUIRE(figure != figures.end());
  const json& driver = figure->at("drivers").at(0);
  const double cycle_us = 1.0 / presets::connectx3().config().card.clock_mhz;
  CHECK(driver["parameter"] == "invalidate");
  CHECK(driver["at_low"].get<double>() == Approx((400 - 30) * cycle_us).margin(cycle_us));
  CHECK(driver["at_high"].get<double>() == Approx((400 - 800) * cycle_us).margin(cycle_us));

  results.erase("sensitivity");
  CHECK(results == json::parse(read("plain/results.json")));
}

}  // namespace
}  // namespace hcasim::test
