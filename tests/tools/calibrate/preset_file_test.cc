#include "scenarios/engine/load/preset_file.h"

#include <algorithm>
#include <catch2/catch.hpp>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/load/system_file.h"
#include "tests/tools/calibrate/samples.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

const std::string small_preset =
    "hcasim_preset: 1\nbase: connectx3\nparameters:\n"
    "  bind: {value: 77, origin: fitted, basis: a test}\n"
    "  invalidate: {value: 88, range: [8, 800]}\n";

TEST_CASE("a preset file gives values and origins, and leaves the rest to its base") {
  const presets::Preset& preset = scenarios::parse_preset(small_preset, "p.yaml");
  const auto setting = [&](std::string_view name) {
    return *std::ranges::find(preset.settings, name, &presets::Setting::parameter);
  };
  CHECK(setting("bind").origin == presets::Origin::fitted);
  CHECK(setting("invalidate").origin == presets::Origin::assumed);
  CHECK(setting("invalidate").high == "800");
  CHECK(preset.config().card.clock_mhz == presets::connectx3().config().card.clock_mhz);
  CHECK(raw(scenarios::two_cards(preset).nodes.at(1).config.card.bind) == 77);
}

TEST_CASE("a bad preset file is refused, with its place") {
  const auto [old, with, message] = GENERATE(table<std::string, std::string, std::string>({
      {"preset: 1", "preset: 2\nnew_key: 1", "p.yaml:1:16: hcasim_preset: format 2 is newer"},
      {"hcasim_preset: 1", "", "this is not a preset file"},
      {"connectx3", "connectx", "p.yaml:2:7: base: unknown device"},
      {"connectx3", "tavor", "p.yaml:4:3: unknown key 'bind'"},
      {"77", "fast", "p.yaml:4:17: value: 'fast' is not a whole number"},
      {"[8, 800]", "[8]", "give the two ends"},
  }));
  CHECK_THROWS_WITH(scenarios::parse_preset(replaced(small_preset, old, with), "p.yaml"),
                    Catch::Contains(message));
}

TEST_CASE("a scenario's preset file is beside it, and that of --set is not") {
  const Workspace workspace;
  workspace.write("study/card.yaml", small_preset);
  workspace.write("other.yaml", replaced(small_preset, "77", "99"));
  workspace.write(
      "study/s.yaml",
      "nodes: {a: {device: connectx3}, b: {device: connectx3}}\n"
      "workload: {kind: perftest, test: read_lat, client: a, server: b, iterations: 2}\n"
      "sweep: {nodes.a.device: [card.yaml, ../other.yaml]}\n");
  const scenarios::Study study = scenarios::load_study(workspace.path("study/s.yaml"));
  CHECK(raw(study.point(0).nodes[0].config.card.bind) == 77);
  CHECK(raw(study.point(1).nodes[0].config.card.bind) == 99);

  CHECK(workspace.hcasim({"run", "study", "--set", "nodes.b.device=other.yaml"}).status == 0);
  CHECK_THAT(workspace.hcasim({"run", "study", "--set", "nodes.b.device=card.yaml"}).err,
             Catch::Contains("there is no preset file card.yaml"));
  CHECK_THAT(workspace.hcasim({"run", "other.yaml"}).err, Catch::Contains("this is a preset"));
}

}  // namespace
}  // namespace hcasim::test
