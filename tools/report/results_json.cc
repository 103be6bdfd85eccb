#include "tools/report/results_json.h"

#include <nlohmann/json.hpp>

#include "tools/report/finding_json.h"
#include "tools/report/sensitivity_json.h"
#include "tools/report/sheet.h"

namespace hcasim::tools {
namespace {

using Json = nlohmann::ordered_json;
using scenarios::Value;

// A swept value as it was written: 32 is a number, and 4KiB is a string.
Json json_of(const Value& value) {
  if (value.kind == Value::Kind::nothing) return nullptr;
  if (value.kind == Value::Kind::scalar) {
    Json parsed = Json::parse(value.text, nullptr, /*allow_exceptions=*/false);
    return parsed.is_number() || parsed.is_boolean() ? parsed : Json(value.text);
  }
  Json json = value.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const scenarios::ValuePtr& item : value.items) json.push_back(json_of(*item));
  for (const scenarios::Entry& entry : value.entries) json[entry.key] = json_of(*entry.value);
  return json;
}

Json json_of(const scenarios::Metrics& metrics) {
  Json json = Json::object();
  for (const scenarios::Metric& metric : metrics) json[metric.name] = metric.value;
  return json;
}

Json params_json(const scenarios::Study& study, std::size_t index) {
  Json json = Json::object();
  for (std::size_t axis = 0; axis < study.axes().size(); ++axis) {
    json[study.axes()[axis].path] = json_of(study.value(index, axis));
  }
  return json;
}

Json point_json(Json params, const scenarios::PointResult& point, const std::string& source) {
  Json json;
  json["params"] = std::move(params);
  json["passed"] = point.passed();
  json["metrics"] = json_of(point.metrics);
  json["breakdown_us"] = json_of(point.breakdown_us);
  for (const scenarios::Negotiated& agreed : point.negotiated) {
    json["negotiated"][agreed.setting] = agreed.value;
  }
  if (!point.uncalibrated.empty()) json["uncalibrated"] = point.uncalibrated;
  json["notes"] = portable(point.notes, source);
  json["failures"] = portable(point.failures, source);
  json["findings"] = point.findings;
  return json;
}

Json document(const std::string& name, bool passed, Json points) {
  Json json;
  json["format"] = results_format;
  json["name"] = name;
  json["passed"] = passed;
  json["points"] = std::move(points);
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string results_json(const Outcome& outcome) {
  const scenarios::Study& study = outcome.study;
  Json points = Json::array();
  for (std::size_t index = 0; index < outcome.points.size(); ++index) {
    points.push_back(point_json(params_json(study, index), outcome.points[index], study.source()));
  }
  Json json = document(study.name(), outcome.passed(), std::move(points));
  if (outcome.sensitivity) {
    json["sensitivity"] = sensitivity_json(*outcome.sensitivity);
    for (Json& run : json["sensitivity"]["failed_runs"]) {
      run["failure"] = portable({run["failure"].get<std::string>()}, study.source()).front();
    }
  }
  return text_of(json);
}

std::string program_results_json(const std::string& name, const scenarios::PointResult& point,
                                 int exit_status, const std::vector<std::string>& allowed_rules) {
  Json only = point_json(Json::object(), point, name);
  only["exit_status"] = exit_status;
  for (Json& finding : only["findings"]) {
    const auto rule = finding.at("rule").get<std::string>();
    finding["allowed"] = std::ranges::count(allowed_rules, rule) != 0;
  }
  return text_of(document(name, point.passed(), Json::array({std::move(only)})));
}

}  // namespace hcasim::tools
