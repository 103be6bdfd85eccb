#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "scenarios/engine/results.h"
#include "tools/report/finding_json.h"

// Users keep shards, so these names are a stored format. A field that a stored one lacks keeps its
// default, which lets one be added with no new version.
#define HCASIM_STORED_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace hcasim::scenarios {

HCASIM_STORED_FIELDS(Metric, name, value)
HCASIM_STORED_FIELDS(Negotiated, setting, value)
HCASIM_STORED_FIELDS(LadderSpan, side, lane, label, part, begin_us, end_us)
HCASIM_STORED_FIELDS(Ladder, sides, spans)
HCASIM_STORED_FIELDS(Quantile, percent, latency_us)
HCASIM_STORED_FIELDS(LatencyDistribution, name, samples, quantiles)
HCASIM_STORED_FIELDS(PointResult, failures, metrics, breakdown_us, negotiated, notes, findings,
                     uncalibrated, ladder, distributions)

}  // namespace hcasim::scenarios

namespace hcasim::tools {

inline std::string cbor_of(const nlohmann::json& json) {
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  return bytes;
}

inline nlohmann::json parse_cbor(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes);
}

}  // namespace hcasim::tools
