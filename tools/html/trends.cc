#include <algorithm>
#include <limits>

#include "tools/html/chart.h"
#include "tools/html/palette.h"
#include "tools/html/sections.h"
#include "tools/report/figures.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_facets = 4;
constexpr std::size_t most_further_keys = 3;
constexpr std::size_t most_line_points = 64;
constexpr std::size_t most_categories = 12;

enum class Shown { value, change };

// Charts against one key, with a series for each row.
class Trend {
 public:
  Trend(const SweepView& view, const SweptKey& across) : view_{view}, across_{across} {
    positions_ =
        spread_over(across.size(), across.is_numeric() ? most_line_points : most_categories);
    if (across.is_numeric()) {
      std::ranges::stable_sort(positions_, {}, [&](std::size_t at) { return across.numbers[at]; });
    }
  }

  // The first point of each combination of the remaining keys.
  std::vector<std::size_t> facets() const {
    std::vector<std::size_t> firsts = view_.groups();
    std::erase_if(firsts, [&](std::size_t first) { return view_.position(first, across_) != 0; });
    return firsts;
  }

  Html facet(std::size_t first) const {
    Html figures;
    for (const Quantity& quantity : view_.headlines()) {
      figures += figure(chart(first, quantity, Shown::value));
    }
    if (view_.compares() && !is_only_key()) {
      figures += figure(chart(first, view_.headlines().front(), Shown::change));
    }
    if (figures.empty()) return {};
    const std::string heading = view_.settings(first, {view_.row_key(), &across_});
    return (heading.empty() ? Html{} : markup("<h3>{}</h3>\n", heading)) +
           markup("<div class='charts'>\n{}</div>\n", figures);
  }

  Html omissions() const {
    if (positions_.size() == across_.size()) return {};
    return aside(markup("This shows {} of the {} of {}, evenly spread.", positions_.size(),
                        how_many(across_.size(), "value"), across_.name));
  }

 private:
  bool is_only_key() const { return &across_ == view_.row_key(); }

  Chart chart(std::size_t first, const Quantity& quantity, Shown shown) const {
    Chart chart{.kind = across_.is_numeric() ? ChartKind::lines : ChartKind::columns,
                .caption = quantity.title() + " against " + across_.name,
                .keys = across_.is_numeric() ? across_.scale() : Scale{across_.name},
                .series = all_series(first, quantity, shown),
                .has_legend = !is_only_key()};
    chart.values = value_scale(quantity, chart.series);
    if (shown == Shown::change) {
      chart.caption = quantity.title() + ": the change from " + view_.rows().front().label;
      chart.values = {"Change (%)"};
    }
    if (!across_.is_numeric()) {
      for (const std::size_t at : positions_) chart.categories.push_back(across_.labels[at]);
    }
    return chart;
  }

  std::vector<Series> all_series(std::size_t first, const Quantity& quantity, Shown shown) const {
    if (is_only_key()) {
      const Row whole{.colour = series_colour(3), .marker = series_marker(3)};
      Series all = series(first, whole, quantity, shown);
      if (across_.is_numeric() || across_.size() > series_colours) return {std::move(all)};
      return in_row_colours(all);
    }
    std::vector<Series> all;
    for (const Row& row : view_.rows()) all.push_back(series(first, row, quantity, shown));
    return all;
  }

  std::vector<Series> in_row_colours(const Series& all) const {
    std::vector<Series> columns;
    for (const Datum& datum : all.data) {
      const Row& row = view_.rows()[static_cast<std::size_t>(datum.key)];
      columns.push_back({row.label, row.colour, row.marker, {datum}});
    }
    return columns;
  }

  Series series(std::size_t first, const Row& row, const Quantity& quantity, Shown shown) const {
    Series series{row.label, row.colour, row.marker};
    for (std::size_t slot = 0; slot < positions_.size(); ++slot) {
      const std::size_t group = first + positions_[slot] * across_.stride;
      std::optional<Datum> found = datum(group, row, quantity, shown);
      if (!found) continue;
      found->key =
          across_.is_numeric() ? across_.numbers[positions_[slot]] : static_cast<double>(slot);
      series.data.push_back(std::move(*found));
    }
    return series;
  }

  std::optional<Datum> datum(std::size_t group, const Row& row, const Quantity& quantity,
                             Shown shown) const {
    const std::optional<double> value = view_.value(group + row.offset, quantity);
    if (!value) return std::nullopt;
    const std::string name = view_.row_name(group, row);
    const std::string subject =
        (name.empty() ? "" : name + ", ") + across_.setting(view_.position(group, across_)) + ": ";
    const bool failed = !view_.point(group + row.offset).passed();
    if (shown == Shown::value) return Datum{0, *value, subject + quantity.amount(*value), failed};
    const double reference = view_.value(group, quantity).value_or(0);
    if (reference == 0) return std::nullopt;
    return Datum{0, 100 * (*value / reference - 1), subject + format_change(*value, reference),
                 failed};
  }

  // A column's length stands for its value, so its scale is always linear.
  Scale value_scale(const Quantity& quantity, const std::vector<Series>& all) const {
    if (!across_.is_numeric()) return {quantity.axis_title()};
    double least = std::numeric_limits<double>::max();
    double most = 0;
    for (const Series& series : all) {
      for (const Datum& datum : series.data) {
        least = std::min(least, datum.value);
        most = std::max(most, datum.value);
      }
    }
    return scale_for(quantity.axis_title(), least, most);
  }

  const SweepView& view_;
  const SweptKey& across_;
  std::vector<std::size_t> positions_;  // from left to right
};

// The keys to plot against, the best first: numbers before names, and many values before few.
std::vector<const SweptKey*> keys_to_plot(const SweepView& view) {
  std::vector<const SweptKey*> keys;
  for (const SweptKey& key : view.keys()) {
    if (&key != view.row_key() || view.keys().size() == 1) keys.push_back(&key);
  }
  std::ranges::stable_sort(keys, std::greater{}, [](const SweptKey* key) {
    return std::pair{key->is_numeric(), key->size()};
  });
  return keys;
}

}  // namespace

Html trends(const SweepView& view) {
  const std::vector<const SweptKey*> keys = keys_to_plot(view);
  if (keys.empty()) return {};
  const Trend trend{view, *keys.front()};
  const std::vector<std::size_t> facets = trend.facets();
  Html charts;
  for (const std::size_t index : spread_over(facets.size(), most_facets)) {
    charts += trend.facet(facets[index]);
  }
  if (charts.empty()) return {};

  Html remarks = trend.omissions();
  if (view.keys().size() > 1) remarks += view.omissions(view.groups().size());
  if (!view.outcome().passed() && keys.front()->is_numeric()) {
    remarks += aside(markup("A cross marks a point that failed. One with no result is missing."));
  }
  if (facets.size() > most_facets) {
    remarks +=
        aside(markup("The charts against {} show {} of the {} of the other keys.",
                     keys.front()->name, most_facets, how_many(facets.size(), "combination")));
    for (std::size_t index = 1; index < std::min(keys.size(), 1 + most_further_keys); ++index) {
      const Trend further{view, *keys[index]};
      charts += further.facet(0) + further.omissions();
    }
  }
  return remarks + charts;
}

}  // namespace hcasim::tools::html
