#pragma once

#include <optional>
#include <string>

#include "driver_shim/checker/finding.h"

// A finding as results.json has it, for either kind of nlohmann::json. What is absent is left out.
namespace hcasim::checker {

template <typename Json>
void to_json(Json& json, const Field& field) {
  json["name"] = field.name;
  json["offset"] = field.offset;
  json["value"] = field.value;
  if (field.wrong) json["wrong"] = true;
}

template <typename Json>
void from_json(const Json& json, Field& field) {
  json.at("name").get_to(field.name);
  json.at("offset").get_to(field.offset);
  json.at("value").get_to(field.value);
  field.wrong = json.contains("wrong");
}

template <typename Json>
void to_json(Json& json, const Finding& finding) {
  json["rule"] = std::string{sim::name_of(finding.rule)};
  json["message"] = finding.message;
  json["node"] = finding.node;
  if (finding.qp) json["qp"] = *finding.qp;
  if (finding.srq) json["srq"] = *finding.srq;
  if (finding.cq) json["cq"] = *finding.cq;
  if (finding.wqe) json["wqe"] = *finding.wqe;
  json["cycle"] = finding.cycle;
  json["count"] = finding.count;
  if (!finding.expected.empty()) json["expected"] = finding.expected;
  if (!finding.caller.empty()) json["caller"] = finding.caller;
  if (!finding.fields.empty()) json["fields"] = finding.fields;
}

template <typename Json>
void from_json(const Json& json, Finding& finding) {
  const auto number = [&json](const char* key) -> std::optional<std::uint32_t> {
    if (!json.contains(key)) return std::nullopt;
    return json.at(key).template get<std::uint32_t>();
  };
  finding.rule = sim::named<Rule>(json.at("rule").template get<std::string>()).value();
  json.at("message").get_to(finding.message);
  json.at("node").get_to(finding.node);
  finding.qp = number("qp");
  finding.srq = number("srq");
  finding.wqe = number("wqe");
  json.at("cycle").get_to(finding.cycle);
  json.at("count").get_to(finding.count);
  finding.cq = number("cq");
  finding.expected = json.value("expected", "");
  finding.caller = json.value("caller", "");
  if (json.contains("fields")) json.at("fields").get_to(finding.fields);
}

}  // namespace hcasim::checker
