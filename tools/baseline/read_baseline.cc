#include "tools/baseline/read_baseline.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/load/error.h"
#include "tools/report/figures.h"
#include "tools/report/results_json.h"
#include "tools/report/valid_text.h"

namespace hcasim::tools::baseline {
namespace {

using scenarios::Entry;
using scenarios::LoadError;
using scenarios::quote;
using scenarios::Value;

const Entry& required(const Value& map, std::string_view key) {
  if (const Entry* entry = map.find(key)) return *entry;
  throw LoadError{map.place.location(), quote(key) + " is missing"};
}

// A key with nothing after it is an empty map.
const std::vector<Entry>& entries_of(const Entry& map) {
  const Value::Kind kind = map.value->kind;
  if (kind == Value::Kind::map || kind == Value::Kind::nothing) return map.value->entries;
  throw LoadError{map.place.location(), quote(map.key) + " must be a map"};
}

// An update would drop what it does not know.
void refuse_other_keys(const std::vector<Entry>& entries, const scenarios::Words& known) {
  for (const Entry& entry : entries) {
    if (std::ranges::count(known, entry.key) != 0) continue;
    throw LoadError{entry.place.location(),
                    "unknown key " + quote(entry.key) + scenarios::suggest(entry.key, known)};
  }
}

void check_format(const Value& document, std::string_view kind, int newest) {
  const Value& format = *required(document, "format").value;
  const std::optional<double> version = number_in(format.text);
  if (version == newest) return;
  if (version > newest) {
    throw LoadError{format.place.location(),
                    fmt::format("this {} has format {}, which is newer than this hcasim's format "
                                "{}: upgrade hcasim",
                                kind, format.text, newest)};
  }
  throw LoadError{format.place.location(), quote(to_string(format)) + " is no format's number"};
}

void add_figures(const Entry& map, std::string_view prefix, Figures& figures) {
  for (const Entry& entry : entries_of(map)) {
    NamedText figure{valid_text(std::string{prefix} + entry.key), to_string(*entry.value)};
    const bool is_sound = figure.name.starts_with(negotiated_prefix)
                              ? entry.value->kind == Value::Kind::scalar
                              : number_in(figure.text) || figure.text.ends_with("inf") ||
                                    figure.text.ends_with("nan");
    if (!is_sound) {
      throw LoadError{entry.value->place.location(),
                      fmt::format("{} is no value for {}", quote(figure.text), quote(figure.name))};
    }
    figures.push_back(std::move(figure));
  }
}

Record read_record(const Entry& scenario) {
  refuse_other_keys(entries_of(scenario), {"name", "points"});
  Record record{valid_text(to_string(*required(*scenario.value, "name").value))};
  for (const Entry& point : entries_of(required(*scenario.value, "points"))) {
    add_figures(point, "", record.points[valid_text(point.key)]);
  }
  return record;
}

Baseline read_own_format(const Value& document) {
  check_format(document, "baseline", format_version);
  refuse_other_keys(document.entries, {"hcasim", "format", "tolerances", "scenarios"});
  Baseline baseline;
  if (const Entry* tolerances = document.find("tolerances")) {
    for (const Entry& entry : entries_of(*tolerances)) {
      baseline.tolerances.push_back(read_tolerance(entry));
    }
  }
  for (const Entry& scenario : entries_of(required(document, "scenarios"))) {
    baseline.scenarios[valid_text(scenario.key)] = read_record(scenario);
  }
  return baseline;
}

Baseline read_results(const Value& document) {
  check_format(document, "results.json", results_format);
  Record record{valid_text(to_string(*required(document, "name").value))};
  for (const scenarios::ValuePtr& point : required(document, "points").value->items) {
    std::vector<std::string> settings;
    for (const Entry& param : entries_of(required(*point, "params"))) {
      settings.push_back(setting_of(param.key, *param.value));
    }
    Figures figures;
    add_figures(required(*point, "metrics"), "", figures);
    add_figures(required(*point, "breakdown_us"), stage_prefix, figures);
    if (const Entry* agreed = point->find("negotiated")) {
      add_figures(*agreed, negotiated_prefix, figures);
    }
    record.points[label_of(std::move(settings))] = std::move(figures);
  }
  Baseline baseline;
  baseline.scenarios["results.json"] = std::move(record);
  return baseline;
}

}  // namespace

bool is_baseline(const Value& document) {
  const Entry* marker = document.find("hcasim");
  return marker != nullptr && marker->value->text == "baseline";
}

Baseline read_baseline(const Value& document) {
  if (is_baseline(document)) return read_own_format(document);
  if (document.find("format") != nullptr && document.find("points") != nullptr) {
    return read_results(document);
  }
  throw LoadError{{*document.place.source},
                  document.find("nodes") != nullptr
                      ? "this is a scenario, not a baseline"
                      : "this is neither a baseline, which has the line 'hcasim: baseline', nor "
                        "a results.json"};
}

}  // namespace hcasim::tools::baseline
