#include <catch2/catch.hpp>

#include "scenarios/engine/load/preset_file.h"
#include "tests/tools/calibrate/samples.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

TEST_CASE("calibrate reads standard input, and writes a preset that loads") {
  const Workspace workspace;
  workspace.write("keys.log", key_costs_output);
  const Finished done = workspace.finish(workspace.start(
      {HCASIM_COMMAND, "calibrate", "-", "--device", "connectx3", "--out", "card.yaml"},
      "keys.log"));
  REQUIRE(done.status == 0);
  CHECK_THAT(done.out, Catch::Contains("remote invalidate"));
  // At 427 MHz, less the cycle between two operations.
  const presets::NodeConfig config =
      scenarios::parse_preset(workspace.read("card.yaml"), "").config();
  CHECK(raw(config.card.bind) == Approx(212.5).margin(0.5));
  CHECK(raw(config.card.invalidate) == 298);
  CHECK_THAT(workspace.hcasim({"devices", "card.yaml"}).out,
             Catch::Contains("Basis: hcasim-key-costs"));
}

TEST_CASE("calibrate warns of a poor fit and of a bound", "[slow]") {
  const Workspace workspace;
  workspace.write("slow.log", replaced(latency_output, "1.25", "90.00"));
  workspace.write("keys.log", replaced(key_costs_output, "500.0", "900000.0"));
  const Finished done =
      workspace.hcasim({"calibrate", "slow.log", "keys.log", "--device", "connectx3"});
  CHECK(done.status == 0);
  CHECK_THAT(done.out,
             Catch::Contains("The fit is poor") && Catch::Contains("bind stopped at its bound"));
}

TEST_CASE("calibrate refuses bad input, and writes nothing") {
  using Words = std::vector<std::string>;
  auto [arguments, message] = GENERATE(table<Words, std::string>({
      {{"missing.log", "--out", "card.yaml"}, "missing.log: cannot read"},
      {{"odd.log", "--out", "card.yaml"}, "odd.log:13: this row, and any like it, is left out"},
      {{"run.log", "--out", "run.log"}, "run.log is not a preset file"},
      {{"run.log", "--out", "nowhere/card.yaml"}, "cannot write nowhere/card.yaml"},
      {{"run.log", "--link", "edr"}, "--link: 'edr' is not one of: sdr"},
      {{"run.log", "--pcie", "x8"}, "--pcie: 'x8' is not a PCIe slot"},
  }));
  const Workspace workspace;
  workspace.write("run.log", latency_output);
  workspace.write("odd.log", replaced(latency_output, "4096", "1500"));
  arguments.insert(arguments.begin(), {"calibrate", "--device", "connectx3"});
  const Finished done = workspace.hcasim(arguments);
  CHECK(done.status == 2);
  CHECK_THAT(done.err, Catch::Contains(message));
  CHECK(!workspace.has("card.yaml"));
  CHECK(workspace.read("run.log") == latency_output);
}

}  // namespace
}  // namespace hcasim::test
