#include "scenarios/engine/load/preset_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <map>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/load/system_file.h"
#include "tests/tools/calibrate/samples.h"
#include "tests/tools/workspace.h"
#include "tools/sensitivity/assumptions.h"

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
      {"connectx3", "tavor", "the parameter bind: it has no such part"},
      {"bind", "bnid", "p.yaml:4:3: unknown key 'bnid'"},
      {"77", "fast", "p.yaml:4:17: value: 'fast' is not a whole number"},
      {"[8, 800]", "[8]", "give the two ends"},
      {"[8, 800]", "[800, 8]", "give the low end first, as in [8, 800]"},
      {"[8, 800]", "[89, 800]", "the value, 88, is not between 89 and 800"},
      {"invalidate: {value: 88, range: [8, 800]}", "cpu_poll: {value: 2us, range: [5ns, 900ns]}",
       "the value, 2us, is not between"},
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

TEST_CASE("every built-in range may stand in a preset file") {
  for (const presets::Preset* preset : presets::all_presets()) {
    std::string text = "hcasim_preset: 1\nbase: " + std::string{preset->name} + "\nparameters:\n";
    for (const presets::Setting& setting : preset->settings) {
      if (setting.low.empty()) continue;
      text += fmt::format("  {}: {{value: {}, range: [{}, {}]}}\n", setting.parameter,
                          setting.value, setting.low, setting.high);
    }
    CHECK_NOTHROW(scenarios::parse_preset(text, "p.yaml"));
  }
}

TEST_CASE("a preset file is known in any style, and a scenario that mentions one is not") {
  const auto [text, is_preset] = GENERATE(table<std::string, bool>({
      {R"({"hcasim_preset": 1, "base": "tavor", "parameters": {}})", true},
      {"{base: tavor, hcasim_preset: 1}", true},
      {"  hcasim_preset : 1\n  base: tavor\n", true},
      {"hcasim_preset: 1\nbase: [", true},
      {"name: hcasim_preset\n", false},
      {"# hcasim_preset: 1\n", false},
  }));
  const Workspace workspace;
  workspace.write("file.yaml", text);
  CAPTURE(text);
  CHECK(scenarios::is_preset_file(workspace.path("file.yaml")) == is_preset);
}

TEST_CASE("a bare value is not varied, and a file's own range goes by the file's name") {
  const Workspace workspace;
  workspace.write("card.yaml", small_preset + "  fast_register: 123\n");
  workspace.write("s.yaml",
                  "nodes: {a: {device: card.yaml}, b: {device: connectx3}}\n"
                  "workload: {kind: iser, initiator: a, target: b}\n");
  const scenarios::Study study = scenarios::load_study(workspace.path("s.yaml"));
  const tools::Assumptions assumptions{study};
  std::map<std::string, std::string> values;
  for (const tools::Assumption& assumption : assumptions.list()) {
    values[assumption.label] = assumption.value;
  }
  CHECK(values.at("fast_register") != "123");
  CHECK(values.at("card.yaml.invalidate") == "88");
  CHECK(values.at("connectx3.invalidate") != "88");
}

}  // namespace
}  // namespace hcasim::test
