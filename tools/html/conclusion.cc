#include <algorithm>
#include <set>

#include "tools/html/comparison.h"
#include "tools/html/sections.h"
#include "tools/report/figures.h"

namespace hcasim::tools::html {
namespace {

// Of the points that passed.
Html extremes(const SweepView& view, const Quantity& quantity) {
  std::vector<std::pair<double, std::size_t>> values;
  for (std::size_t point = 0; point < view.outcome().points.size(); ++point) {
    const std::optional<double> value = view.value(point, quantity);
    if (value && view.point(point).passed()) values.emplace_back(*value, point);
  }
  if (values.empty()) return {};
  const auto [least, most] = std::ranges::minmax(values);
  const std::string low = quantity.amount(least.first);
  const std::string high = quantity.amount(most.first);
  if (values.size() == 1) {
    return markup("{} is <b>{}</b> at {}.", quantity.title(), low, view.settings(least.second));
  }
  if (low == high) return markup("{} is <b>{}</b> throughout.", quantity.title(), low);
  const std::string subject =
      view.outcome().passed() ? quantity.title() : "In the points that passed, " + quantity.name;
  return markup("{} runs from <b>{}</b> ({}) to <b>{}</b> ({}).", subject, low,
                view.settings(least.second), high, view.settings(most.second));
}

Html sweep_summary(const SweepView& view) {
  Html paragraphs;
  for (const Quantity& quantity : view.headlines()) {
    const Html ranked = view.compares() ? comparison(view, quantity) : Html{};
    paragraphs += paragraph(ranked.empty() ? extremes(view, quantity) : ranked);
  }
  if (view.compares()) paragraphs += paragraph(widest_gap(view, view.headlines().front()));
  return paragraphs;
}

Html largest_part(const scenarios::Metrics& parts) {
  double total = 0;
  for (const scenarios::Metric& part : parts) total += part.value;
  if (total <= 0) return {};
  const scenarios::Metric& part = *std::ranges::max_element(parts, {}, &scenarios::Metric::value);
  return markup("The largest part of the latency is <b>{}</b>: {} µs, or {}%.", part.name,
                rounded(part.value), format_decimal(100 * part.value / total, 0));
}

Html traffic_summary(const scenarios::Metrics& metrics) {
  const auto packets = static_cast<std::size_t>(find_metric(metrics, "packets").value_or(0));
  const double again = find_metric(metrics, "retransmits").value_or(0);
  if (packets == 0) return {};
  return markup("The cards sent {}, and retransmitted {}.", how_many(packets, "packet"),
                again == 0 ? "none" : format_decimal(again, 0));
}

Html point_summary(const SweepView& view) {
  std::vector<Quantity> quantities = view.headlines();
  quantities.insert(quantities.begin() + 1, Quantity::of("latency_p99_us"));
  std::vector<Html> clauses;
  for (const Quantity& quantity : quantities) {
    if (const std::optional<double> value = view.value(0, quantity)) {
      clauses.push_back(markup("{} is <b>{}</b>",
                               clauses.empty() ? quantity.title() : quantity.name,
                               quantity.amount(*value)));
    }
  }
  return paragraph(clauses.empty() ? Html{} : markup("{}.", listed(clauses))) +
         paragraph(largest_part(view.point(0).breakdown_us)) +
         paragraph(traffic_summary(view.point(0).metrics));
}

Html robustness(const SweepView& view) {
  const std::optional<Sensitivity>& found = view.outcome().sensitivity;
  if (!view.compares()) return {};
  if (!found) {
    return aside(
        markup("Many timing parameters are assumed. Run with <code>--sensitivity</code> "
               "before you rely on a gap."));
  }
  if (found->spreads.empty()) return {};
  const auto flipping = std::ranges::count_if(found->spreads, [](const Spread& spread) {
    return spread.contrast && spread.contrast->ranking == Ranking::can_flip;
  });
  const std::string differences = how_many(found->spreads.size(), "difference");
  return paragraph(markup(
      "Within the ranges of the assumed parameters, <a href='#sensitivity'>{}</a>.",
      flipping == 0 ? markup("no ranking flipped in any run")
                    : markup("the ranking can flip in {} of the {}", flipping, differences)));
}

}  // namespace

Html conclusion(const SweepView& view) {
  return view.keys().empty() ? point_summary(view) : sweep_summary(view);
}

Html calibration_caveats(const Outcome& outcome) {
  std::set<std::string> devices;
  for (const scenarios::PointResult& point : outcome.points) {
    devices.insert(point.uncalibrated.begin(), point.uncalibrated.end());
  }
  Html caveats;
  for (const std::string& device : devices) {
    caveats +=
        paragraph(markup("The {} is <b>uncalibrated</b>. No timing of that card is published, "
                         "so its times and rates rest on assumed parameters.",
                         device));
  }
  return caveats;
}

Html caveats(const SweepView& view) {
  return calibration_caveats(view.outcome()) + robustness(view);
}

}  // namespace hcasim::tools::html
