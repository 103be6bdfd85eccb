#include <algorithm>
#include <span>
#include <utility>

#include "tools/html/chart.h"
#include "tools/html/sections.h"
#include "tools/report/figures.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_sensitive_metrics = 4;
constexpr std::size_t most_spreads = 40;  // of a metric
constexpr std::size_t most_tornado_bars = 8;
constexpr std::size_t most_causes = 3;
constexpr double least_swing_named = 0.05;  // of the widest
constexpr double range_width = 180;         // pixels

bool can_flip(const Spread& spread) {
  return spread.contrast && spread.contrast->ranking == Ranking::can_flip;
}

// A figure as the table shows it: a difference in percent if it has one, and else in its unit.
struct Extent {
  explicit Extent(const Spread& spread)
      : is_difference{spread.contrast.has_value()},
        is_percent{is_difference && spread.contrast->percent && spread.contrast->nominal_percent},
        nominal{is_percent ? *spread.contrast->nominal_percent : spread.nominal},
        range{is_percent ? *spread.contrast->percent : spread.together} {}

  std::string text(double value, const Quantity& quantity) const {
    if (is_percent) return format_difference(value, 0, 1) + "%";
    return (is_difference && value > 0 ? "+" : "") + quantity.amount(value);
  }

  bool is_difference;
  bool is_percent;
  double nominal;
  Range range;
};

// The spreads of one metric.
class MetricSpreads {
 public:
  MetricSpreads(const SweepView& view, const std::string& metric)
      : view_{view}, found_{*view.outcome().sensitivity}, quantity_{Quantity::of(metric)} {
    for (const Spread& spread : found_.spreads) {
      if (spread.metric == metric) spreads_.push_back(&spread);
    }
    total_ = spreads_.size();
    std::ranges::stable_sort(spreads_, {}, [](const Spread* each) { return !can_flip(*each); });
    least_sure_ = spreads_.front();
    spreads_.resize(std::min(total_, most_spreads));
    std::ranges::sort(spreads_);
    for (const Spread* spread : spreads_) {
      const Range range = Extent{*spread}.range;
      scale_ = {std::min(scale_.low, range.low), std::max(scale_.high, range.high)};
    }
  }

  Html render() const {
    Html rows;
    std::string group;
    for (const Spread* spread : spreads_) {
      const std::string earlier = std::exchange(group, view_.group_name(spread->point));
      if (group != earlier)
        rows += markup("<tr class='opens'><td colspan='6'><b>{}</b></td></tr>", group);
      rows += row(*spread);
    }
    const bool ranks = least_sure_->contrast.has_value();
    const Html headings = markup(
        "<td></td><th class='number'>{}</th><th colspan='2'>Range</th><th>{}</th><th>Driven "
        "by</th>",
        ranks ? "Change" : "Value", ranks ? "Ranking" : "");
    Html body = markup("<h3>{}</h3>\n{}", quantity_.title(), table(headings, rows));
    if (total_ > spreads_.size()) {
      body +=
          aside(markup("This shows {} of {}. All are in results.json.", spreads_.size(), total_));
    }
    return body + figure(tornado(*least_sure_));
  }

 private:
  std::string subject(const Spread& spread) const {
    const SweptKey* key = view_.row_key();
    if (key == nullptr) return quantity_.title();
    const auto name = [&](std::size_t point) {
      return key->value_name(view_.position(point, *key));
    };
    return name(spread.point) + (spread.contrast ? " vs " + name(spread.contrast->reference) : "");
  }

  Html row(const Spread& spread) const {
    const Extent extent{spread};
    return markup(
        "<tr><td>{}</td><td class='number'>{}</td><td class='number'>{} to {}</td><td>{}</td>"
        "<td class='whole'>{}</td><td>{}</td></tr>\n",
        subject(spread), extent.text(extent.nominal, quantity_),
        extent.text(extent.range.low, quantity_), extent.text(extent.range.high, quantity_),
        range_bar(extent, can_flip(spread)), ranking(spread), causes(spread));
  }

  Html range_bar(const Extent& extent, bool flips) const {
    const double span = scale_.high > scale_.low ? scale_.high - scale_.low : 1;
    const auto x_of = [&](double value) {
      return 4 + (range_width - 8) * (value - scale_.low) / span;
    };
    return markup(
        "<svg class='range' width='{0}' height='18' aria-hidden='true'>"
        "<rect class='{1}' x='{2}' y='5' width='{3}' height='8'/>"
        "<line x1='{4}' x2='{4}' y2='18'/><circle cx='{5}' cy='9' r='3'/></svg>",
        range_width, flips ? "flips" : "", x_of(extent.range.low),
        x_of(extent.range.high) - x_of(extent.range.low), x_of(0), x_of(extent.nominal));
  }

  static Html ranking(const Spread& spread) {
    if (!spread.contrast) return {};
    std::string words{sim::name_of(spread.contrast->ranking)};
    std::ranges::replace(words, '_', ' ');
    return markup("<span class='{}'>{}</span>", can_flip(spread) ? "alarm" : "", words);
  }

  Html causes(const Spread& spread) const {
    std::vector<Html> drivers;
    for (const Effect& effect : spread.drivers) {
      if (drivers.size() == most_causes) break;
      if (effect.swing < least_swing_named * spread.drivers.front().swing) break;
      drivers.push_back(Html::text(found_.assumptions[effect.assumption].label));
    }
    if (!spread.contrast || spread.contrast->flipped_by.empty()) return listed(drivers);
    const Variant& variant = spread.contrast->flipped_by.front();
    std::vector<Html> shifts;
    for (const Shift shift : std::span{variant}.first(std::min(variant.size(), most_causes))) {
      const Assumption& assumption = found_.assumptions[shift.assumption];
      shifts.push_back(markup("{}={}", assumption.label, assumption.value_at(shift.end)));
    }
    if (variant.size() > most_causes) {
      shifts.push_back(Html::text(how_many(variant.size() - most_causes, "other")));
    }
    return markup("{}<br><small>One way to flip it: {}</small>", listed(drivers), listed(shifts));
  }

  Chart tornado(const Spread& spread) const {
    const std::string group = view_.group_name(spread.point);
    Chart chart{.kind = ChartKind::tornado,
                .caption = "Each parameter alone: " + subject(spread) +
                           (group.empty() ? "" : ", at " + group),
                .values = {quantity_.axis_title() + (spread.contrast ? ", difference" : "")},
                .series = {{"At its lowest", "#56b4e9"}, {"At its highest", "#555555"}},
                .base = spread.nominal};
    for (const Effect& effect : spread.drivers) {
      if (chart.categories.size() == most_tornado_bars) break;
      const Assumption& assumption = found_.assumptions[effect.assumption];
      for (const End end : {End::low, End::high}) {
        const std::optional<double> value = end == End::low ? effect.at_low : effect.at_high;
        if (!value) continue;
        chart.series[end == End::low ? 0 : 1].data.push_back(
            {static_cast<double>(chart.categories.size()), *value,
             assumption.label + "=" + assumption.value_at(end) + ": " + quantity_.amount(*value)});
      }
      chart.categories.push_back(assumption.label);
    }
    return chart;
  }

  const SweepView& view_;
  const Sensitivity& found_;
  Quantity quantity_;
  std::vector<const Spread*> spreads_;  // in the report's order; those that can flip have priority
  std::size_t total_ = 0;
  const Spread* least_sure_ = nullptr;
  Range scale_;  // of the bars, which includes zero
};

Html search_method(const Sensitivity& found) {
  Html text = markup(
      "In {}, each of {} went alone to both ends of its range, and then all went together. A dot "
      "is the result as it stands, a bar is its range, and the line is zero. Values between the "
      "ends and other combinations were not tried, so the true ranges may be wider.",
      how_many(found.runs, "run"), how_many(found.assumptions.size(), "assumed parameter"));
  if (found.failed_runs.empty()) return aside(text);
  return aside(text) +
         paragraph(markup("<span class='alarm'>{} failed</span>, and the ranges leave "
                          "them out. See results.json.",
                          how_many(found.failed_runs.size(), "run")));
}

}  // namespace

Html sensitivity(const SweepView& view) {
  const std::optional<Sensitivity>& found = view.outcome().sensitivity;
  if (!found) return {};
  if (found->spreads.empty())
    return markup("<p>Nothing was varied, since too few points passed.</p>");
  std::vector<std::string> metrics;
  for (const Spread& spread : found->spreads) {
    if (metrics.empty() || metrics.back() != spread.metric) metrics.push_back(spread.metric);
  }
  Html body = search_method(*found);
  for (const std::size_t index : spread_over(metrics.size(), most_sensitive_metrics)) {
    body += MetricSpreads{view, metrics[index]}.render();
  }
  if (metrics.size() <= most_sensitive_metrics) return body;
  return body + aside(markup("results.json has all {} metrics.", metrics.size()));
}

}  // namespace hcasim::tools::html
