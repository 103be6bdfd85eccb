#include <catch2/catch.hpp>
#include <cmath>

#include "tools/calibrate/calibration.h"
#include "tools/calibrate/least_squares.h"

namespace hcasim::test {
namespace {

using namespace tools::calibrate;
using enum scenarios::PerftestKind;

constexpr unsigned test_jobs = 2;

std::vector<Measurement> measure_on(const Testbed& testbed, const std::vector<Trial>& trials) {
  std::vector<Measurement> rows;
  for (const Trial& trial : trials) {
    Measurement row{.trial = trial, .iterations = 1000};
    row.value = simulate(std::vector<Experiment>{{&testbed, &row}}, 1).front();
    rows.push_back(row);
  }
  return rows;
}

TEST_CASE("least squares moves only what the data identify, and keeps within bounds") {
  // The second unknown is a weaker twin of the first, and the third does nothing.
  const Residuals residuals = [](const std::vector<Vector>& points) {
    std::vector<Vector> errors;
    for (const Vector& x : points) errors.push_back({x[0] + x[1] / 2 - 0.5, x[3] - 2});
    return errors;
  };
  const Solution solution = minimise(std::vector<Unknown>(4, {-1, 1}), 2, residuals);
  CHECK(solution.identified == std::vector{true, false, false, true});
  CHECK_THAT(solution.point, Catch::Approx(Vector{0.5, 0, 0, 1}).margin(0.01));
}

TEST_CASE("a fit to another machine's rows predicts the sizes that it was not given", "[slow]") {
  const presets::Preset& base = presets::connectx3();
  const Surroundings surroundings = assume_surroundings(base, {});
  Testbed machine = surroundings.testbed(base);
  machine.set("pcie_latency", "330ns");
  machine.set("memory_latency", "220ns");
  machine.set("receive_latency", "160");
  machine.set("cpu_post_request", "120ns");

  const auto trials = [](std::uint32_t small, std::uint32_t medium, std::uint32_t large) {
    std::vector<Trial> all{{.test = write_bw, .size = small}};
    for (const auto test : {write_lat, read_lat}) {
      for (const std::uint32_t size : {small, medium, large})
        all.push_back({.test = test, .size = size});
    }
    return all;
  };
  const Calibration calibration = fit_preset(
      base, surroundings, {.rows = measure_on(machine, trials(2, 256, 4096))}, test_jobs);
  CHECK(calibration.warnings.empty());
  for (const Residual& residual : calibration.residuals)
    CHECK(std::abs(residual.error_before()) > 0.05);

  Testbed fitted = surroundings.testbed(base);
  for (const FittedValue& value : calibration.values) fitted.set(value.parameter, value.value);
  const std::vector<Measurement> truth = measure_on(machine, trials(16, 1024, 8192));
  const std::vector<Measurement> predicted = measure_on(fitted, trials(16, 1024, 8192));
  for (std::size_t row = 0; row < truth.size(); ++row) {
    CAPTURE(row);
    CHECK(predicted[row].value == Approx(truth[row].value).epsilon(0.04));
  }
}

TEST_CASE("the link and the slot are inferred from bandwidth", "[slow]") {
  using enum fabric::LinkKind;
  const auto [link, slot] = GENERATE(
      table<fabric::LinkKind, std::string>({{ddr, "gen3x8"}, {fdr, "gen3x8"}, {qdr, "gen2x8"}}));
  const presets::Preset& base = presets::connectx3();
  const Testbed machine = assume_surroundings(base, {link, slot}).testbed(base);
  Surroundings found = assume_surroundings(base, {});
  infer_surroundings(base, measure_on(machine, {{.test = write_bw, .size = 65536}}), test_jobs,
                     found);
  CHECK(found.link == link);
  CHECK(found.slot == slot);
}

}  // namespace
}  // namespace hcasim::test
