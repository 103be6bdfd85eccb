#include "tools/html/sweep_view.h"

#include <algorithm>
#include <cmath>

#include "tools/html/palette.h"

namespace hcasim::tools::html {

SweepView::SweepView(const Outcome& outcome)
    : outcome_{outcome}, headlines_{headline_quantities(outcome.points)} {
  const scenarios::Study& study = outcome.study;
  for (std::size_t axis = 0; axis < study.axes().size(); ++axis) {
    if (study.axes()[axis].values.size() > 1) keys_.emplace_back(study, axis);
  }
  if (keys_.empty()) {
    rows_ = {{.colour = series_colour(3), .marker = series_marker(3)}};
    groups_ = {0};
    return;
  }
  row_key_ = choose_row_key();
  for (const std::size_t at : spread_over(row_key_->size(), series_colours)) {
    rows_.push_back({at, at * row_key_->stride, row_key_->value_name(at),
                     series_colour(rows_.size()), series_marker(rows_.size())});
  }
  for (std::size_t point = 0; point < study.size(); ++point) {
    if (position(point, *row_key_) == 0) groups_.push_back(point);
  }
}

// Without `compare`, names make better lines than numbers do, and few are better than many.
const SweptKey* SweepView::choose_row_key() const {
  return &*std::ranges::min_element(keys_, {}, [&](const SweptKey& key) {
    return std::tuple{key.axis != outcome_.study.compared_axis(), key.name != "invalidation",
                      key.is_numeric(), key.size()};
  });
}

bool SweepView::compares() const {
  return row_key_ != nullptr && row_key_->axis == outcome_.study.compared_axis();
}

std::optional<double> SweepView::value(std::size_t index, const Quantity& quantity) const {
  const std::optional<double> found = find_metric(point(index).metrics, quantity.metric);
  return found && std::isfinite(*found) ? found : std::nullopt;
}

std::vector<std::string> SweepView::parts() const {
  scenarios::Metrics totals;
  for (const scenarios::PointResult& each : outcome_.points) {
    for (const scenarios::Metric& part : each.breakdown_us) {
      const auto total = std::ranges::find(totals, part.name, &scenarios::Metric::name);
      if (total == totals.end()) {
        totals.push_back(part);
      } else {
        total->value += part.value;
      }
    }
  }
  std::vector<std::string> names;
  for (const scenarios::Metric& total : totals) {
    if (total.value > 0) names.push_back(total.name);
  }
  return names;
}

std::vector<std::size_t> SweepView::some_groups(std::size_t limit) const {
  std::vector<std::size_t> chosen = spread_over(groups_.size(), limit);
  for (std::size_t& index : chosen) index = groups_[index];
  return chosen;
}

Html SweepView::omissions(std::size_t limit) const {
  std::vector<Html> shown;
  if (row_key_ != nullptr && rows_.size() < row_key_->size()) {
    shown.push_back(markup("{} of the {} of {}", rows_.size(), how_many(row_key_->size(), "value"),
                           row_key_->name));
  }
  if (limit < groups_.size()) {
    shown.push_back(markup("{} of the {}", limit, how_many(groups_.size(), "setting")));
  }
  return shown.empty() ? Html{} : aside(markup("This shows {}, evenly spread.", listed(shown)));
}

std::size_t SweepView::position(std::size_t point, const SweptKey& key) const {
  return point / key.stride % key.size();
}

std::string SweepView::settings(std::size_t point,
                                const std::vector<const SweptKey*>& except) const {
  std::string text;
  for (const SweptKey& key : keys_) {
    if (std::ranges::count(except, &key) != 0) continue;
    text += (text.empty() ? "" : ", ") + key.setting(position(point, key));
  }
  return text;
}

std::string SweepView::row_name(std::size_t group, const Row& row) const {
  if (point(group + row.offset).passed()) return row.label;
  return row.label.empty() ? "failed" : "failed: " + row.label;
}

}  // namespace hcasim::tools::html
