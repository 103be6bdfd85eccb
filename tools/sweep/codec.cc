#include "tools/sweep/codec.h"

#include <nlohmann/json.hpp>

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

HCASIM_STORED_FIELDS(Recipe::File, path, bytes, folder)
HCASIM_STORED_FIELDS(Recipe::Assignment, text, option)
HCASIM_STORED_FIELDS(Recipe, build, scenarios, presets, assignments, every_cycle, no_check, pcap,
                     vcd, timeline, trace_window)
HCASIM_STORED_FIELDS(Shard, number, count)
HCASIM_STORED_FIELDS(JournalHeading, recipe, shard)
HCASIM_STORED_FIELDS(PointRecord, point, variant, result, cut_short, files)

namespace {

std::string cbor_of(const nlohmann::json& json) {
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  return bytes;
}

nlohmann::json parse_cbor(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

}  // namespace

std::string encode(const scenarios::PointResult& result) { return cbor_of(result); }
std::string encode(const JournalHeading& heading) { return cbor_of(heading); }
std::string encode(const PointRecord& record) { return cbor_of(record); }

scenarios::PointResult decode_result(std::string_view bytes) { return parse_cbor(bytes); }
JournalHeading decode_heading(std::string_view bytes) { return parse_cbor(bytes); }
PointRecord decode_record(std::string_view bytes) { return parse_cbor(bytes); }

}  // namespace hcasim::tools
