#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/load/field.h"
#include "scenarios/engine/load/override.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"
#include "tools/accuracy/catalogue.h"

namespace hcasim::tools::accuracy {
namespace {

using scenarios::Field;
using scenarios::Value;
using scenarios::ValuePtr;

constexpr unsigned newest_version = 1;

std::string text_or_none(const Field& field) { return field ? field.text() : std::string{}; }

// The key that a field holds, which must be that of one of `items`.
template <typename Item>
std::string key_among(const Field& field, const std::vector<Item>& items) {
  scenarios::Words keys;
  for (const Item& item : items) keys.push_back(item.key);
  if (std::ranges::count(keys, field.word()) == 0) {
    field.fail(scenarios::quote(field.word()) + " is not declared" +
               scenarios::suggest(field.word(), keys));
  }
  return field.word();
}

ValuePtr with_value(const ValuePtr& scenario, const std::string& path, const Value& value) {
  return overridden(*scenario, {path, value.place, std::make_shared<const Value>(value)});
}

// `changes` is absent, or a map from dotted paths to values.
ValuePtr with_changes(ValuePtr scenario, const Field& changes) {
  for (const Field& change : changes.entries()) {
    scenario = with_value(scenario, std::string{change.key()}, change.value());
  }
  return scenario;
}

ValuePtr scenario_of(const Field& owner) {
  return with_changes(std::make_shared<const Value>(owner["scenario"].value()), owner["set"]);
}

std::string read_id(const Field& field, const Catalogue& catalogue) {
  const std::string& id = field.word();
  const auto is_its_source = [&](const Source& source) { return id.starts_with(source.key + "-"); };
  if (std::ranges::none_of(catalogue.sources, is_its_source)) {
    field.fail(scenarios::quote(id) + " does not start with the key of a source");
  }
  return id;
}

Unit read_unit(const Field& field) {
  scenarios::Words valid;
  for (const sim::Name<Unit>& name : names(Unit{})) {
    if (name.text == field.word()) return name.value;
    valid.push_back(name.text);
  }
  field.fail(scenarios::quote(field.word()) + " is not a unit" +
             scenarios::suggest(field.word(), valid));
}

double read_figure(const Field& field) {
  if (field.real() <= 0) field.fail("a published figure is more than 0");
  return field.real();
}

Group read_group(const Field& entry) {
  entry.allow({"title", "target", "outlier"});
  Group group{.key = entry.declared_name(),
              .title = entry["title"].text(),
              .is_outlier = entry["outlier"].flag_or(false)};
  if (const Field target = entry["target"]) {
    target.allow({"mean", "worst"});
    Bounds bounds;
    if (target["mean"]) bounds.mean = target["mean"].real();
    if (target["worst"]) bounds.worst = target["worst"].real();
    group.target = bounds;
  }
  return group;
}

Row read_row(const Field& item, const Field& series, const Catalogue& catalogue) {
  item.allow({"id", "use", "at", "value", "group", "set"});
  Row row{.id = read_id(item["id"], catalogue),
          .use = item["use"].choice<Use>(),
          .at = text_or_none(item["at"]),
          .published = read_figure(item["value"]),
          .printed = item["value"].word()};
  if (series["skipped"]) return row;
  if (row.use == Use::direction) item["use"].fail("a direction is simulated only as a contrast");

  row.group = key_among(item["group"] ? item["group"] : series["group"], catalogue.groups);
  ValuePtr scenario = scenario_of(series);
  if (const Field path = series["vary"]) {
    scenario = with_value(scenario, path.word(), item["at"].value());
  }
  scenario = with_changes(scenario, item["set"]);
  row.experiment = {scenario, series["metric"].word()};
  if (const Field peak = series["peak"]) {
    row.peak = {with_changes(scenario, peak), series["metric"].word()};
  }
  return row;
}

Series read_series(const Field& entry, const Catalogue& catalogue) {
  entry.allow({"title", "note", "skipped", "group", "scenario", "set", "vary", "peak", "metric",
               "shared_by", "unit", "rows"});
  Series series{.key = entry.declared_name(),
                .title = entry["title"].text(),
                .note = text_or_none(entry["skipped"] ? entry["skipped"] : entry["note"]),
                .unit = read_unit(entry["unit"])};
  if (const Field nodes = entry["shared_by"]) series.shared_by = nodes.count<unsigned>(1, 1024);
  for (const Field& item : entry["rows"].items()) {
    series.rows.push_back(read_row(item, entry, catalogue));
  }
  return series;
}

Shift read_shift(const Field& item, const std::string& completion) {
  const Value word{.kind = Value::Kind::scalar, .place = item.value().place, .text = completion};
  const ValuePtr scenario = with_value(scenario_of(item), "workload.completion", word);
  return {.before = {with_changes(scenario, item["before"]), item["metric"].word()},
          .after = {with_changes(scenario, item["after"]), item["metric"].word()}};
}

Contrast read_contrast(const Field& item, const Catalogue& catalogue) {
  item.allow({"ids", "title", "figures", "unit", "change", "scenario", "set", "before", "after",
              "metric"});
  Contrast contrast{.title = item["title"].text(),
                    .polled = read_shift(item, "poll"),
                    .interrupted = read_shift(item, "interrupt")};
  for (const Field& id : item["ids"].one_or_more()) contrast.ids.push_back(read_id(id, catalogue));
  if (const Field figures = item["figures"]) {
    for (const Field& figure : figures.items()) contrast.figures.push_back(read_figure(figure));
    if (contrast.figures.size() != 2) figures.fail("expected two figures: before and after");
    contrast.unit = read_unit(item["unit"]);
    contrast.change = {100 * (contrast.figures[1] / contrast.figures[0] - 1)};
    return contrast;
  }
  for (const Field& end : item["change"].one_or_more()) contrast.change.push_back(end.real());
  return contrast;
}

Panel read_panel(const Field& item, const Catalogue& catalogue) {
  item.allow({"title", "x", "y", "curves"});
  Panel panel{.title = item["title"].text(),
              .abscissa = item["x"].text(),
              .ordinate = item["y"].choice<Ordinate>()};
  for (const Field& curve : item["curves"].entries()) {
    panel.curves.push_back({std::string{curve.key()}, key_among(curve, catalogue.series)});
  }
  if (panel.curves.empty()) item.fail("a panel needs a curve");
  return panel;
}

}  // namespace

ValuePtr parse_versioned(std::string_view bytes, const std::string& source) {
  ValuePtr document = scenarios::parse_yaml(scenarios::decode_text(bytes, source), source);
  const Field version = Field{"the file", *document}["version"];
  if (version.count<unsigned>(1) > newest_version) {
    version.fail(fmt::format("version {} is newer than {}, the last that this release reads",
                             version.word(), newest_version));
  }
  return document;
}

Catalogue parse_catalogue(std::string_view bytes, const std::string& source) {
  const ValuePtr document = parse_versioned(bytes, source);
  const Field root{"the file", *document};
  root.allow({"version", "sources", "groups", "shared", "series", "contrasts", "plots"});
  Catalogue catalogue;
  for (const Field& entry : root["sources"].entries()) {
    entry.allow({"title", "address"});
    catalogue.sources.push_back(
        {entry.declared_name(), entry["title"].text(), text_or_none(entry["address"])});
  }
  for (const Field& entry : root["groups"].entries()) catalogue.groups.push_back(read_group(entry));
  for (const Field& entry : root["series"].entries()) {
    catalogue.series.push_back(read_series(entry, catalogue));
  }
  if (const Field contrasts = root["contrasts"]) {
    for (const Field& item : contrasts.items()) {
      catalogue.contrasts.push_back(read_contrast(item, catalogue));
    }
  }
  for (const Field& entry : root["plots"].entries()) {
    Plot plot{.name = entry.declared_name()};
    for (const Field& item : entry.items()) plot.panels.push_back(read_panel(item, catalogue));
    catalogue.plots.push_back(std::move(plot));
  }
  return catalogue;
}

}  // namespace hcasim::tools::accuracy
