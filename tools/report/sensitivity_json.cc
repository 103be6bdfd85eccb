#include "tools/report/sensitivity_json.h"

namespace hcasim::tools {
namespace {

using Json = nlohmann::ordered_json;

Json number_or_null(std::optional<double> value) { return value ? Json(*value) : Json(nullptr); }

Json range_json(Range range) { return Json::array({range.low, range.high}); }

Json assumption_json(const Assumption& assumption) {
  return {{"label", assumption.label},  {"owner", assumption.owner}, {"name", assumption.name},
          {"value", assumption.value},  {"low", assumption.low},     {"high", assumption.high},
          {"set_on", assumption.set_on}};
}

Json variant_json(const Sensitivity& all, const Variant& variant) {
  Json json = Json::object();
  for (const Shift shift : variant) {
    const Assumption& assumption = all.assumptions[shift.assumption];
    json[assumption.label] = assumption.value_at(shift.end);
  }
  return json;
}

void add_contrast(const Sensitivity& all, const Contrast& contrast, Json& json) {
  json["reference"] = contrast.reference;
  json["nominal_percent"] = number_or_null(contrast.nominal_percent);
  json["range_percent"] = contrast.percent ? range_json(*contrast.percent) : Json(nullptr);
  json["ranking"] = sim::name_of(contrast.ranking);
  json["flipped_by"] = Json::array();
  for (const Variant& variant : contrast.flipped_by) {
    json["flipped_by"].push_back(variant_json(all, variant));
  }
}

Json spread_json(const Sensitivity& all, const Spread& spread) {
  Json json{{"metric", spread.metric},
            {"point", spread.point},
            {"nominal", spread.nominal},
            {"range", range_json(spread.together)},
            {"range_alone", range_json(spread.alone)}};
  if (spread.contrast) add_contrast(all, *spread.contrast, json);
  json["lowest_at"] = variant_json(all, spread.lowest_at);
  json["highest_at"] = variant_json(all, spread.highest_at);
  json["drivers"] = Json::array();
  for (const Effect& effect : spread.drivers) {
    json["drivers"].push_back({{"parameter", all.assumptions[effect.assumption].label},
                               {"at_low", number_or_null(effect.at_low)},
                               {"at_high", number_or_null(effect.at_high)},
                               {"swing", effect.swing}});
  }
  return json;
}

}  // namespace

Json sensitivity_json(const Sensitivity& sensitivity) {
  Json json{{"runs", sensitivity.runs},
            {"parameters", Json::array()},
            {"figures", Json::array()},
            {"failed_runs", Json::array()}};
  for (const Assumption& assumption : sensitivity.assumptions) {
    json["parameters"].push_back(assumption_json(assumption));
  }
  for (const Spread& spread : sensitivity.spreads) {
    json["figures"].push_back(spread_json(sensitivity, spread));
  }
  for (const FailedRun& run : sensitivity.failed_runs) {
    json["failed_runs"].push_back({{"point", run.point},
                                   {"with", variant_json(sensitivity, run.variant)},
                                   {"failure", run.failure}});
  }
  return json;
}

}  // namespace hcasim::tools
