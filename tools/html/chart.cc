#include "tools/html/chart.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/report/figures.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t longest_chart_label = 28;
constexpr double widest_linear_ratio = 40;
constexpr std::size_t most_fine_marks = 9;

bool lies_flat(const Chart& chart) {
  return chart.kind == ChartKind::stacks || chart.kind == ChartKind::tornado;
}

bool has_bars(const Chart& chart) { return lies_flat(chart) || chart.kind == ChartKind::columns; }

// No chart shows more than six figures, and the rest would double the file.
double trimmed(double value) { return std::stod(fmt::format("{:.6g}", value)); }

Json bar_dataset(const Chart& chart, const Series& series) {
  Json json{{"borderWidth", 0}, {"maxBarThickness", lies_flat(chart) ? 22 : 56}};
  for (const char* list : {"data", "tips"}) json[list] = Json(chart.categories.size(), nullptr);
  for (const Datum& datum : series.data) {
    const auto category = static_cast<std::size_t>(datum.key);
    json["data"][category] = trimmed(datum.value);
    json["tips"][category] = datum.tip;
  }
  if (chart.kind == ChartKind::tornado) json["base"] = trimmed(chart.base);
  // Series that share no category can each have the whole of its width.
  const auto is_single = [](const Series& each) { return each.data.size() == 1; };
  const bool are_apart = !chart.has_legend && std::ranges::all_of(chart.series, is_single);
  if (chart.kind == ChartKind::columns && are_apart) json["grouped"] = false;
  return json;
}

Json line_dataset(const Chart& chart, const Series& series) {
  const bool is_marked = chart.kind == ChartKind::lines && series.data.size() <= 40;
  const bool has_failed = std::ranges::any_of(series.data, &Datum::failed);
  Json json{{"showLine", true}, {"borderWidth", 2}, {"clip", 8}, {"pointHitRadius", 6}};
  for (const Datum& datum : series.data) {
    json["data"].push_back({{"x", trimmed(datum.key)}, {"y", trimmed(datum.value)}});
    json["tips"].push_back(datum.tip);
    if (!has_failed) continue;
    json["pointStyle"].push_back(datum.failed ? "crossRot" : series.marker);
    json["pointRadius"].push_back(datum.failed ? 8 : is_marked ? 4 : 0);
  }
  if (!has_failed) {
    json["pointStyle"] = series.marker;
    json["pointRadius"] = is_marked ? 4 : 0;
  }
  return json;
}

Json dataset(const Chart& chart, const Series& series) {
  Json json = has_bars(chart) ? bar_dataset(chart, series) : line_dataset(chart, series);
  json["label"] = shorten(series.label, longest_chart_label);
  json["borderColor"] = json["backgroundColor"] = series.colour;
  return json;
}

Json scale_json(const Chart& chart, const Scale& scale) {
  Json json{{"type", scale.logarithmic ? "logarithmic" : "linear"},
            {"title", {{"display", !scale.title.empty()}, {"text", scale.title}}},
            {"stacked", chart.kind == ChartKind::stacks},
            {"grid", {{"color", "#e6eaef"}}},
            {"ticks", {{"maxTicksLimit", 8}}}};
  for (const Mark& mark : scale.marks) {
    json["marks"].push_back({{"value", trimmed(mark.value)}, {"label", mark.label}});
  }
  if (!scale.marks.empty()) {
    json["min"] = trimmed(scale.marks.front().value);
    json["max"] = trimmed(scale.marks.back().value);
    json["ticks"] = {{"autoSkip", false}};
  }
  if (scale.most) json["suggestedMax"] = trimmed(*scale.most);
  return json;
}

Json scales_json(const Chart& chart) {
  Json keys = scale_json(chart, chart.keys);
  Json values = scale_json(chart, chart.values);
  values["beginAtZero"] = chart.kind != ChartKind::tornado && !chart.values.logarithmic;
  if (has_bars(chart)) {
    keys["type"] = "category";
    keys["grid"] = {{"display", false}};
    keys["ticks"] = {{"autoSkip", false}};
  }
  if (lies_flat(chart)) return {{"x", values}, {"y", keys}};
  return {{"x", keys}, {"y", values}};
}

Json configuration(const Chart& chart) {
  Json json{{"type", has_bars(chart) ? "bar" : "scatter"}};
  for (const std::string& category : chart.categories) {
    json["data"]["labels"].push_back(shorten(category, longest_chart_label));
  }
  for (const Series& series : chart.series) {
    json["data"]["datasets"].push_back(dataset(chart, series));
  }
  Json& options = json["options"];
  options["animation"] = false;
  options["maintainAspectRatio"] = false;
  options["locale"] = "en-US";
  options["indexAxis"] = lies_flat(chart) ? "y" : "x";
  options["scales"] = scales_json(chart);
  options["plugins"]["legend"] = {
      {"display", chart.has_legend},
      {"position", "bottom"},
      {"labels", {{"usePointStyle", true}, {"boxHeight", 6}, {"padding", 8}}}};
  return json;
}

// Only "<" can end a script element or open a comment in it, and JSON has it only in strings.
Html script_data(const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  return Html::trusted(boost::replace_all_copy(text, "<", "\\u003c"));
}

std::size_t height_px(const Chart& chart) {
  if (!lies_flat(chart)) return 300;
  return 64 + 28 * chart.categories.size() + (chart.has_legend ? 32 : 0);
}

// The multiples of powers of ten that enclose the range.
std::vector<Mark> round_marks(double least, double most, const std::vector<double>& multiples) {
  std::vector<Mark> marks;
  for (auto exponent = static_cast<int>(std::floor(std::log10(least)));; ++exponent) {
    for (const double multiple : multiples) {
      const double value = multiple * std::pow(10, exponent);
      if (value <= least) marks.clear();
      marks.push_back({value, format_decimal(value, std::max(0, -exponent))});
      if (value >= most) return marks;
    }
  }
}

}  // namespace

Html figure(Chart chart) {
  std::erase_if(chart.series, [](const Series& series) { return series.data.empty(); });
  if (chart.series.empty()) return {};
  return markup(
      "<figure><figcaption>{0}</figcaption><div class='plot' style='height:{1}px'>"
      "<canvas role='img' aria-label='{0}'></canvas><script type='application/json'>{2}</script>"
      "</div></figure>\n",
      chart.caption, height_px(chart), script_data(configuration(chart)));
}

Scale scale_for(std::string title, double least, double most) {
  const bool is_wide = least > 0 && std::isfinite(most) && most > widest_linear_ratio * least;
  if (!is_wide) return {std::move(title)};
  std::vector<Mark> marks = round_marks(least, most, {1, 2, 5});
  if (marks.size() > most_fine_marks) marks = round_marks(least, most, {1});
  return {title + ", log scale", true, std::move(marks)};
}

}  // namespace hcasim::tools::html
