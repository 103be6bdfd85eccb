#include "tools/schema/values.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "sim/unit_words.h"

namespace hcasim::tools::schema {
namespace {

using grammar::Shape;

// The parsers drop every underscore, and blanks or plus signs in front. Only 0 may be negative.
constexpr std::string_view exponent = "([eE][-+0-9_]+)?";
constexpr std::string_view hexadecimal = "0_*[xX][0-9a-fA-F_]+";
constexpr std::string_view zero = "-?[._]*0[0._]*";
constexpr std::string_view decimal = "[._]*[0-9][0-9._]*";

std::string padded(std::string_view pattern) {
  return fmt::format(R"(^[\s_+]*({})[\s_]*$)", pattern);
}

std::string spelled(std::string_view word, std::string_view after_letter) {
  std::string pattern;
  for (const char letter : word) {
    if (letter >= 'a' && letter <= 'z') {
      pattern += fmt::format("[{}{:c}]{}", letter, letter - 'a' + 'A', after_letter);
    } else {
      pattern += letter;
    }
  }
  return pattern;
}

template <typename Words>
std::string any_of(const Words& words, std::string_view after_letter = "") {
  std::vector<std::string> patterns;
  patterns.reserve(words.size());
  for (const std::string_view word : words) patterns.push_back(spelled(word, after_letter));
  return fmt::format("({})", fmt::join(patterns, "|"));
}

// With null among its types, an editor would offer it as a value.
Json typed(Json type, std::string_view message) {
  return {{"if", {{"type", "null"}}},
          {"else", {{"type", std::move(type)}, {"errorMessage", message}}}};
}

// VS Code and yaml-language-server show "errorMessage" in place of the pattern.
Json written_as(Json type, const std::string& pattern, std::string_view message) {
  Json schema = typed(std::move(type), message);
  schema["else"]["pattern"] = pattern;
  return schema;
}

// Editors complete from "enum". The pattern admits the other spellings.
Json choice_schema(const Shape& shape) {
  const std::string prefix = shape.prefix.empty() ? "" : "(" + any_case(shape.prefix) + ")?";
  const Json spellings = written_as("string", "^" + prefix + any_of(shape.words) + "$",
                                    fmt::format("Give one of: {}", fmt::join(shape.words, ", ")));
  return {{"anyOf", Json::array({{{"enum", shape.words}}, spellings})}};
}

Json power_of_two_schema(const Shape& shape) {
  Json sizes = Json::array();
  for (std::uint64_t bytes = shape.min; bytes <= shape.max; bytes *= 2) sizes.push_back(bytes);
  const Json with_unit{{"not", {{"type", "number"}}}, {"allOf", Json::array({refer_to("size")})}};
  return {{"anyOf", Json::array({{{"enum", sizes}}, with_unit})}};
}

// Draft-07 ignores whatever stands beside a "$ref".
Json like(std::string_view definition) { return {{"allOf", Json::array({refer_to(definition)})}}; }

Json bounded(std::string_view definition, const Shape& shape) {
  Json schema = like(definition);
  schema["minimum"] = shape.min;
  if (shape.max) schema["maximum"] = *shape.max;
  return schema;
}

Json one_value(const Shape& shape, std::string_view key) {
  using enum Shape::Kind;
  switch (shape.kind) {
    case flag: return like("flag");
    case count: return bounded("count", shape);
    case size: return shape.power_of_two ? power_of_two_schema(shape) : bounded("size", shape);
    case time: return like("time");
    case real: return like("real");
    case fraction: return bounded("real", {.max = 1});
    case choice: return choice_schema(shape);
    case name: return like("name");
    case text: return like("text");
    case device: return {{"anyOf", Json::array({{{"enum", shape.words}}, refer_to("name")})}};
    case memory_key: return like("key");
    case steps: return like("steps");
    case posts: return like("posts");
    case section: return like(key);
    case anything: break;
  }
  return Json::object();
}

Json value_schema(const Shape& shape, std::string_view key) {
  Json one = one_value(shape, key);
  if (!shape.several) return one;
  const Json list{{"type", "array"}, {"items", one}};
  return {{"anyOf", Json::array({one, list})}};
}

// As YAML would read it.
Json default_of(const std::string& text) {
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_discarded() ? Json(text) : value;
}

Json time_schema() {
  const std::string pattern = fmt::format(R"({0}{1}|({0}|{2}){1}[\s_]*{3})", zero, exponent,
                                          decimal, any_of(sim::time_unit_words(), "_*"));
  Json schema = written_as("string", padded(pattern), "Give a time, such as 250ns, 1.5us or 2ms");
  schema["if"] = {{"enum", Json::array({nullptr, 0})}};
  return schema;
}

}  // namespace

Json refer_to(std::string_view path) { return {{"$ref", fmt::format("#/definitions/{}", path)}}; }

std::string any_case(std::string_view word) { return spelled(word, ""); }

Json scalar_definitions() {
  const std::string number = fmt::format("({}|{}){}", zero, decimal, exponent);
  const std::string units = any_of(sim::size_unit_words(), "_*");
  const Json whole = Json::array({"integer", "string"});
  const Json scalar = Json::array({"string", "number", "boolean"});
  const Json flag_word =
      written_as("string", padded(any_of(sim::flag_words(), "_*")), "Give true or false");
  return {
      {"flag", {{"anyOf", Json::array({{{"type", "boolean"}}, flag_word})}}},
      {"count", written_as(whole, padded(fmt::format("{}|{}", hexadecimal, number)),
                           "Give a whole number, such as 300, 0xab or 1e6")},
      {"size",
       written_as(whole, padded(fmt::format(R"({}|{}[\s_]*{})", hexadecimal, number, units)),
                  "Give a size, such as 4096, 4KiB or 1.5MiB")},
      {"time", time_schema()},
      {"real",
       written_as(Json::array({"number", "string"}),
                  padded(fmt::format("-?{}{}", decimal, exponent)), "Give a number, such as 0.25")},
      {"name", written_as(scalar, R"(^[^\n]+$)", "Give a name")},
      {"text", typed(scalar, "Give text")},
  };
}

Json schema_of(const grammar::Key& key) {
  Json schema{{"description", key.meaning + "."}};
  if (!key.otherwise.empty()) {
    // Editors fill a default in, but do not show it.
    schema["description"] = fmt::format("{}. Default: {}.", key.meaning, key.otherwise);
    schema["default"] = default_of(key.otherwise);
  }
  schema.update(value_schema(key.shape, key.name));
  return schema;
}

Json schema_of(const grammar::Form& form) {
  Json properties = Json::object();
  for (const grammar::Key& key : form.keys) properties[key.name] = schema_of(key);
  Json schema{{"description", fmt::format("{}.", form.meaning)}};
  schema.update(form.value ? value_schema(*form.value, form.name) : closed_map(properties));
  return schema;
}

Json closed_map(Json properties) {
  return {{"type", Json::array({"object", "null"})},
          {"properties", std::move(properties)},
          {"additionalProperties", false}};
}

}  // namespace hcasim::tools::schema
