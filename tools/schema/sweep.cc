#include "tools/schema/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "scenarios/engine/grammar/grammar.h"
#include "tools/schema/parameters.h"

namespace hcasim::tools::schema {
namespace {

Json swept_values(Json item) {
  return {{"type", "array"}, {"minItems", 1}, {"items", std::move(item)}};
}

Json swept_values(std::string_view definition, const grammar::Key& key) {
  Json schema{{"description", key.meaning + "."}};
  schema.update(swept_values(refer_to(fmt::format("{}/properties/{}", definition, key.name))));
  return schema;
}

// Workloads share some keys, and a sweep does not say which workload it is of.
void add_workload_paths(Json& paths) {
  for (const grammar::Form& form : grammar::workloads()) {
    for (const grammar::Key& key : form.keys) {
      Json& path = paths["workload." + key.name];
      Json own = swept_values(form.name, key);
      if (path.is_null()) {
        path = std::move(own);
      } else if (key.name != "kind") {
        path["items"] = {{"anyOf", Json::array({path["items"], own["items"]})}};
        path["description"] = fmt::format("{} For {}: {}.", path["description"].get<std::string>(),
                                          form.name, key.meaning);
      }
    }
  }
}

// Whether a path can go on inside the key's value, by names or numbers that only the file knows.
bool is_open(const grammar::Key& key) {
  using enum grammar::Shape::Kind;
  if (key.name == "workload" || key.name == "fabric") return false;
  return key.shape.several || key.shape.kind == section || key.shape.kind == steps;
}

// An editor would offer a key once more for each "properties" that named it.
Json at_key(std::string_view key, Json schema) {
  return {{"patternProperties", {{fmt::format("^{}$", key), std::move(schema)}}}};
}

// A map that has the form's needed keys, and no key without a value.
Json filled(const grammar::Form& form) {
  using Kind = grammar::Shape::Kind;
  if (form.value) return refer_to("given");
  Json schema{{"additionalProperties", refer_to("given")}};
  for (const grammar::Key& key : form.keys) {
    if (key.needed) {
      schema["type"] = "object";
      schema["required"].push_back(key.name);
    }
    if (key.shape.kind == Kind::steps || key.shape.kind == Kind::posts) {
      schema.merge_patch(at_key(key.name, refer_to("filled_steps")));
    } else if (key.shape.kind == Kind::memory_key) {
      schema.merge_patch(at_key(key.name, refer_to("filled_key")));
    }
  }
  return schema;
}

Json filled_items(std::initializer_list<grammar::Forms> tables) {
  Json item{{"type", "object"}, {"minProperties", 1}};
  for (const grammar::Forms forms : tables) {
    for (const grammar::Form& form : forms) item.merge_patch(at_key(form.name, filled(form)));
  }
  return item;
}

Json unless_swept(const std::string& paths, Json then) {
  const Json sweep{{"patternProperties", {{paths, false}}}};
  return {{"if", {{"properties", {{"sweep", sweep}}}}}, {"then", std::move(then)}};
}

Json section_rule(std::string_view section, Json schema) {
  return unless_swept(fmt::format(R"(^{}(\.|$))", section), at_key(section, std::move(schema)));
}

// Most sweeps are of a workload, so its keys are taken one by one.
void add_workload_rules(Json& rules) {
  const auto add = [&rules](const std::string& key, Json schema) {
    rules.push_back(unless_swept(fmt::format(R"(^workload(\.{})?$)", key),
                                 at_key("workload", std::move(schema))));
  };
  const auto needing = [](const std::string& key) {
    Json schema{{"type", "object"}, {"required", Json::array({key})}};
    schema.update(at_key(key, refer_to("given")));
    return schema;
  };
  add("kind", needing("kind"));
  for (const grammar::Form& form : grammar::workloads()) {
    for (const grammar::Key& key : form.keys) {
      if (!key.needed || key.name == "kind") continue;
      add(key.name,
          {{"if", refer_to(fmt::format("is_{}", form.name))}, {"then", needing(key.name)}});
    }
  }
}

}  // namespace

Json sweep_schema() {
  Json paths = Json::object();
  std::vector<std::string> open;
  for (const grammar::Key& key : grammar::scenario().keys) {
    if (std::ranges::count(grammar::unswept_sections(), key.name) > 0) continue;
    paths[key.name] = swept_values("scenario", key);
    if (is_open(key)) open.push_back(key.name);
  }
  add_workload_paths(paths);
  for (const grammar::Form& form : grammar::workloads()) {
    for (const grammar::Key& key : form.keys) {
      if (is_open(key)) open.push_back(R"(workload\.)" + key.name);
    }
  }
  for (const grammar::Key& key : whole_fabric().keys) {
    paths["fabric." + key.name] = swept_values("fabric", key);
  }

  Json schema = closed_map(std::move(paths));
  Json& patterns = schema["patternProperties"];
  // yaml-language-server holds a key only to the first pattern that it matches.
  for (const grammar::Key& key : whole_node().keys) {
    patterns[fmt::format(R"(^nodes\.[^.]+\.{}$)", key.name)] = swept_values("node", key);
  }
  patterns[fmt::format(R"(^({})\.)", fmt::join(open, "|"))] = swept_values(Json::object());
  return schema;
}

Json needed_key_rules() {
  const Json nodes{
      {"type", "object"}, {"minProperties", 1}, {"additionalProperties", filled(grammar::node())}};
  Json rules = Json::array({section_rule("nodes", nodes)});
  rules.back()["then"]["required"] = Json::array({"nodes"});
  rules.push_back(section_rule("fabric", filled(grammar::fabric_section())));
  rules.push_back(section_rule("faults", {{"items", filled_items({grammar::faults()})}}));
  rules.push_back(section_rule("script", refer_to("filled_steps")));
  for (const grammar::Form& form : grammar::objects()) {
    rules.push_back(section_rule(form.name, {{"additionalProperties", filled(form)}}));
  }
  add_workload_rules(rules);
  return rules;
}

Json needed_key_definitions() {
  const Json values = Json::array({"string", "number", "boolean", "array", "object"});
  return {{"given",
           {{"if", {{"type", "null"}}},
            {"then", {{"type", values}, {"errorMessage", "Give a value"}}}}},
          {"filled_key",
           {{"if", {{"type", "object"}}},
            {"then", filled(grammar::key_reference())},
            {"else", refer_to("given")}}},
          {"filled_steps",
           {{"type", "array"},
            {"minItems", 1},
            {"items", filled_items({grammar::posts(), grammar::other_steps()})}}}};
}

}  // namespace hcasim::tools::schema
