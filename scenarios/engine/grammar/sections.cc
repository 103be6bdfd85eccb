#include <array>

#include "models/presets/preset.h"
#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/grammar/preset_format.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::scenarios::grammar {
namespace {

Shape built_in_device(Shape::Kind kind) {
  Shape shape = a(kind);
  for (const presets::Preset* preset : presets::all_presets()) {
    shape.words.emplace_back(preset->name);
  }
  return shape;
}

Form scenario_form() {
  using enum Shape::Kind;
  Form form{
      "scenario",
      "Some nodes, and a built-in workload or a script of verbs for them to run",
      {{"name", a(name), "The heading of the report. By default, the file's name"},
       {"description", a(text), "What the scenario shows, for the report"},
       {"seed", grammar::count(), "The seed of everything random", std::to_string(Scenario{}.seed)},
       needed("nodes", a(section), "Hosts by name, each with one card"),
       {"fabric", a(section), "What joins the nodes. By default, one switch"},
       {"faults", a(section), "What goes wrong with packets and cards"},
       {"workload", a(section), "A built-in workload, in place of a script"},
       {"sweep", a(section),
        "Dotted paths, each with a list of values. The points are the product of the lists"},
       {"compare", a(name), "A swept key. The report shows changes from its first value"},
       {"expect", a(section), "Bounds on metrics, checked at every point"},
       {"expect_findings", grammar::choice<checker::Rule>().or_several(),
        "The checker's rules that the run must break"},
       {"script", a(steps), "Steps that run in order, in place of a workload"}}};
  for (const Form& object : objects()) {
    form.keys.push_back({std::string{object.name}, a(section), std::string{object.meaning}});
  }
  return form;
}

}  // namespace

const Form& scenario() {
  static const Form form = scenario_form();
  return form;
}

std::span<const std::string_view> unswept_sections() {
  static constexpr std::array<std::string_view, 4> names{"name", "description", "sweep", "compare"};
  return names;
}

const Form& node() {
  static const Form form{
      "node",
      "A host with one card. It may set any parameter of its device's preset",
      {needed("device", built_in_device(Shape::Kind::device),
              "A built-in card, or the path of a preset file, relative to this file"),
       {"count", count(1, limits::nodes),
        "Makes this a group of that many alike, named by its name and a number from 0"},
       choice_key("receive_linking", presets::NodeConfig{}.receive_linking,
                  "When a Tavor's provider links a receive WQE to the next. late breaks a rule")}};
  return form;
}

const Form& fabric_section() {
  static const Form form{
      "fabric",
      "What joins the nodes",
      {{"link", choice<fabric::LinkKind>(),
        "The kind of every link. By default, the fastest that all cards have"},
       choice_key("topology", presets::default_fabric().topology,
                  "How the nodes are joined. direct is for two nodes"),
       {"mtu",
        {.kind = Shape::Kind::size, .min = 256, .max = 4096, .power_of_two = true},
        "The InfiniBand path MTU. Unused on Ethernet",
        std::to_string(presets::default_fabric().mtu)}}};
  return form;
}

const Form& bounds() {
  static const Form form{"bounds",
                         "Either bound may be left out",
                         {{"min", a(Shape::Kind::real), "The least value that passes"},
                          {"max", a(Shape::Kind::real), "The greatest value that passes"}}};
  return form;
}

const Form& preset_file() {
  static const Form form{
      "preset",
      "A built-in device with other values for its parameters",
      {needed(std::string{preset_marker}, count(1, preset_format), "The version of this format"),
       needed("base", built_in_device(Shape::Kind::choice), "The device that this one changes"),
       needed("parameters", a(Shape::Kind::section), "The values that differ from the base's"),
       {"measured_on", a(Shape::Kind::anything), "A record of what was measured"},
       {"residuals", a(Shape::Kind::anything), "A record of how well the values fit"}}};
  return form;
}

const Form& preset_setting() {
  static const Form form{
      "setting",
      "A parameter's value, and where it comes from",
      {needed("value", a(Shape::Kind::name), "As a scenario would spell it"),
       choice_key("origin", presets::Origin::assumed, "Where the value comes from"),
       {"range", a(Shape::Kind::name).or_several(), "The low and high ends of what is plausible"},
       {"basis", a(Shape::Kind::text), "The source, or the reason"}}};
  return form;
}

}  // namespace hcasim::scenarios::grammar
