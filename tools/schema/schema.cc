#include "tools/schema/schema.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/load/preset_file.h"
#include "scenarios/engine/run_point.h"
#include "scenarios/engine/scenario.h"
#include "scenarios/engine/script/script.h"
#include "tools/schema/parameters.h"
#include "tools/schema/sweep.h"
#include "tools/schema/values.h"

namespace hcasim::tools::schema {
namespace {

Json named_things(Json thing) {
  return {{"type", Json::array({"object", "null"})}, {"additionalProperties", std::move(thing)}};
}

// A list of maps such as `drop: {...}`, whose only key says what each one is.
Json tagged_list(Json properties) {
  Json item = closed_map(std::move(properties));
  item["maxProperties"] = 1;
  return {{"type", Json::array({"array", "null"})}, {"items", std::move(item)}};
}

Json by_name(grammar::Forms forms) {
  Json properties = Json::object();
  for (const grammar::Form& form : forms) properties[std::string{form.name}] = schema_of(form);
  return properties;
}

Json map_or(Json map, Json otherwise) {
  map["type"] = "object";
  return {{"anyOf", Json::array({std::move(otherwise), std::move(map)})}};
}

void define_script(Json& definitions) {
  for (const grammar::Form& form : grammar::objects()) {
    Json object = schema_of(form);
    object.erase("description");  // which is of the section
    definitions[std::string{form.name}] = named_things(std::move(object));
  }
  definitions["key"] = map_or(schema_of(grammar::key_reference()), refer_to("name"));
  definitions["posts"] = tagged_list(by_name(grammar::posts()));
  Json steps = Json::object();
  for (const grammar::Form& form : grammar::posts()) {
    steps[std::string{form.name}] = refer_to(fmt::format("posts/items/properties/{}", form.name));
  }
  steps.update(by_name(grammar::other_steps()));
  definitions["steps"] = tagged_list(std::move(steps));
}

// The kind chooses the keys. Until there is one, as when a sweep supplies it, any workload's will
// do.
void define_workloads(Json& definitions) {
  Json cases = Json::array();
  Json all_keys = Json::object();
  for (const grammar::Form& form : grammar::workloads()) {
    const std::string name{form.name};
    const Json kind{{"type", "string"}, {"pattern", "^" + any_case(name) + "$"}};
    definitions[name] = schema_of(form);
    definitions["is_" + name] = {
        {"type", "object"}, {"required", Json::array({"kind"})}, {"properties", {{"kind", kind}}}};
    cases.push_back({{"if", refer_to("is_" + name)}, {"then", refer_to(name)}});
    for (const grammar::Key& key : form.keys) {
      if (!all_keys.contains(key.name)) all_keys[key.name] = Json::object();
    }
  }
  const Json kind = schema_of(grammar::workloads().front()["kind"]);
  const Json has_kind{{"required", Json::array({"kind"})},
                      {"properties", {{"kind", {{"type", "string"}}}}}};
  cases.push_back({{"if", has_kind}, {"else", closed_map(std::move(all_keys))}});
  definitions["workload"] = {{"type", Json::array({"object", "null"})},
                             {"properties", {{"kind", kind}}},
                             {"allOf", std::move(cases)}};
}

// One of each kind of run, to be asked for its metrics.
std::vector<scenarios::Workload> sample_workloads() {
  std::vector<scenarios::Workload> workloads{scenarios::IserSettings{},
                                             scenarios::TrafficSettings{}};
  for (const auto& test : names(scenarios::PerftestKind{})) {
    workloads.emplace_back(scenarios::PerftestSettings{.test = test.value});
  }
  return workloads;
}

Json expect_schema() {
  Json metrics = Json::object();
  for (const scenarios::Workload& workload : sample_workloads()) {
    scenarios::Scenario scenario;
    scenario.workload = workload;
    for (const std::string& metric : metric_names(scenario)) metrics[metric] = refer_to("bounds");
  }
  scenarios::Script script;
  script.steps.push_back({{}, scenarios::Measure{.name = "."}});
  const std::string measured = fmt::format("({})$", fmt::join(script_metric_names(script), "|"));

  Json schema = closed_map(std::move(metrics));
  schema["patternProperties"][measured] = refer_to("bounds");
  return schema;
}

Json scenario_definition() {
  Json schema = schema_of(grammar::scenario());
  schema["allOf"] = needed_key_rules();
  // No section is a flag. Editors show the message of a wrong type, and not that of a "not".
  const Json refused{
      {"type", "boolean"},
      {"errorMessage", "A scenario runs either a workload, or a script and its objects"}};
  const std::string script_sections =
      fmt::format("^(script|{})$", fmt::join(grammar::names_of(grammar::objects()), "|"));
  schema["dependencies"]["workload"]["patternProperties"][script_sections] = refused;
  return schema;
}

void define_preset(Json& definitions) {
  Json& preset = definitions["preset"] = schema_of(grammar::preset_file());
  for (const grammar::Key& key : grammar::preset_file().keys) {
    if (key.needed) preset["required"].push_back(key.name);
  }
  Json parameters = Json::object();
  for (const grammar::Key& key : node_parameters()) {
    const Json value = refer_to("node/properties/" + key.name);
    const Json setting{{"allOf", Json::array({refer_to("setting")})},
                       {"properties", {{"value", value}}}};
    parameters[key.name] = map_or(setting, value);
  }
  definitions["parameters"] = closed_map(std::move(parameters));
  definitions["setting"] = schema_of(grammar::preset_setting());
}

Json all_definitions() {
  Json definitions{{"scenario", scenario_definition()},
                   {"nodes", named_things(refer_to("node"))},
                   {"node", schema_of(whole_node())},
                   {"fabric", schema_of(whole_fabric())},
                   {"faults", tagged_list(by_name(grammar::faults()))},
                   {"sweep", sweep_schema()},
                   {"expect", expect_schema()},
                   {"bounds", schema_of(grammar::bounds())}};
  define_workloads(definitions);
  define_script(definitions);
  define_preset(definitions);
  definitions.update(needed_key_definitions());
  definitions.update(scalar_definitions());
  return definitions;
}

// Whatever is short stays on one line. That keeps the file small, and a change easy to review.
void lay_out(const Json& value, std::size_t indent, std::string& text) {
  constexpr std::size_t longest_line = 200;
  const std::string line = value.dump();
  if (!value.is_structured() || line.size() + indent <= longest_line) {
    text += line;
    return;
  }
  text += value.is_object() ? "{" : "[";
  for (const char* separator = "\n"; const auto& item : value.items()) {
    text += std::exchange(separator, ",\n") + std::string(indent + 2, ' ');
    if (value.is_object()) text += Json(item.key()).dump() + ": ";
    lay_out(item.value(), indent + 2, text);
  }
  text += "\n" + std::string(indent, ' ') + (value.is_object() ? "}" : "]");
}

}  // namespace

std::string scenario_schema() {
  const Json is_preset{{"type", "object"}, {"required", Json::array({scenarios::preset_marker})}};
  const Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                    {"$comment", "Written by tools/schema/run from the loader's tables."},
                    {"title", "hcasim scenario"},
                    {"if", is_preset},
                    {"then", refer_to("preset")},
                    {"else", refer_to("scenario")},
                    {"definitions", all_definitions()}};
  std::string text;
  lay_out(schema, 0, text);
  return text + "\n";
}

}  // namespace hcasim::tools::schema
