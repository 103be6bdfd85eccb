#include "tools/html/comparison.h"

#include <algorithm>
#include <cmath>

#include "tools/html/standings.h"
#include "tools/report/figures.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_leaders_named = 4;
constexpr std::size_t most_parts_named = 3;
constexpr double least_share_named = 0.1;  // of the gap

Html name_at(const SweepView& view, std::size_t position) {
  return markup("<b>{}</b>", view.row_key()->value_name(position));
}

// "7.3%", or "7.3% to 12.9%".
std::string percent_range(const std::vector<double>& percents) {
  const auto [least, most] = std::ranges::minmax(percents);
  const std::string low = format_decimal(least, 1) + "%";
  const std::string high = format_decimal(most, 1) + "%";
  return low == high ? low : low + " to " + high;
}

class Comparison {
 public:
  Comparison(const SweepView& view, const Quantity& quantity)
      : view_{view}, quantity_{quantity}, standings_{standings(view, quantity)} {}

  Html sentences() const {
    if (standings_.empty()) return {};
    std::vector<Standing> decided = standings_;
    std::erase_if(decided,
                  [](const Standing& each) { return each.leaders.size() == each.values.size(); });
    if (decided.empty()) {
      return markup("<b>{}</b> makes no difference to {}{}.", key().name, quantity_.name, scope());
    }
    std::vector<std::size_t> leaders = decided.front().leaders;
    for (const Standing& each : decided) {
      std::erase_if(leaders, [&](std::size_t position) { return !each.is_leader(position); });
    }
    return leaders.empty() ? divided() : led_by(leaders, decided);
  }

 private:
  const SweptKey& key() const { return *view_.row_key(); }
  std::string best() const {
    return (quantity_.more_is_better ? "the highest " : "the lowest ") + quantity_.name;
  }

  std::string ranked_only() const {
    return standings_.size() == view_.groups().size() ? "" : " that can be ranked";
  }

  std::string all_settings() const {
    return how_many(standings_.size(), "setting") + ranked_only();
  }

  std::string scope() const {
    if (view_.groups().size() == 1) return "";
    if (standings_.size() == 1) return " at " + view_.group_name(standings_.front().group);
    if (standings_.size() == 2) return " in both settings" + ranked_only();
    return " in all " + all_settings();
  }

  Html led_by(const std::vector<std::size_t>& leaders, const std::vector<Standing>& decided) const {
    const std::size_t even = standings_.size() - decided.size();
    const std::string where =
        even == 0 ? scope() : fmt::format(" in {} of the {}", decided.size(), all_settings());
    return markup("{} {} {}{}{}.{}", names_of(leaders), leaders.size() == 1 ? "has" : "share",
                  best(), where, margins(leaders.front(), decided),
                  even == 0 ? "" : fmt::format(" In the other {}, all tie.", even));
  }

  Html names_of(const std::vector<std::size_t>& positions) const {
    if (positions.size() > most_leaders_named) {
      return markup("{} of {}", how_many(positions.size(), "value"), key().name);
    }
    std::vector<Html> names;
    for (const std::size_t position : positions) names.push_back(name_at(view_, position));
    return listed(names);
  }

  // How far the leader is from the reference, and from the best of those behind it.
  Html margins(std::size_t leader, const std::vector<Standing>& decided) const {
    std::vector<double> from_reference;
    std::vector<double> from_next;
    bool leads_with_reference = true;
    for (const Standing& each : decided) {
      const auto gap = [&](std::size_t other) {
        return 100 * std::abs(each.values[leader] / each.values[other] - 1);
      };
      std::vector<double> gaps;
      for (std::size_t other = 0; other < key().size(); ++other) {
        if (!each.is_leader(other)) gaps.push_back(gap(other));
      }
      from_next.push_back(std::ranges::min(gaps));
      from_reference.push_back(gap(0));
      leads_with_reference = leads_with_reference && each.is_leader(0);
    }
    const char* side = quantity_.more_is_better ? "above" : "below";
    const std::string next = key().size() == 2 ? key().value_name(1) : "the next best";
    if (leads_with_reference) return markup(": {} {} {}", percent_range(from_next), side, next);
    Html text = markup(": {} {} {}", percent_range(from_reference), side, key().value_name(0));
    if (from_next == from_reference || key().size() == 2) return text;
    return text + markup(", and {} {} the next best", percent_range(from_next), side);
  }

  Html divided() const {
    std::vector<std::size_t> wins(key().size());
    std::size_t ties = 0;
    for (const Standing& each : standings_) {
      ++(each.leaders.size() == 1 ? wins[each.leaders.front()] : ties);
    }
    std::vector<Html> shares;
    while (shares.size() < most_leaders_named && std::ranges::max(wins) > 0) {
      const auto most = std::ranges::max_element(wins);
      shares.push_back(markup("{} leads in {}", name_at(view_, most - wins.begin()), *most));
      *most = 0;
    }
    std::size_t others = 0;
    for (const std::size_t count : wins) others += count;
    if (others > 0) shares.push_back(markup("others lead in {}", others));
    if (ties > 0) shares.push_back(markup("the lead is shared in {}", ties));
    return markup("No one value of {} has {} everywhere. Of the {}, {}.", key().name, best(),
                  all_settings(), listed(shares));
  }

  const SweepView& view_;
  const Quantity& quantity_;
  std::vector<Standing> standings_;
};

Html causes_of_gap(const scenarios::PointResult& fast, const scenarios::PointResult& slow,
                   double gap_us) {
  scenarios::Metrics savings = slow.breakdown_us;
  for (scenarios::Metric& part : savings) {
    part.value -= find_metric(fast.breakdown_us, part.name).value_or(0);
  }
  std::ranges::stable_sort(savings, std::greater{},
                           [](const scenarios::Metric& part) { return std::abs(part.value); });
  savings.resize(std::min(savings.size(), most_parts_named));
  std::vector<Html> causes;
  for (const scenarios::Metric& part : savings) {
    if (std::abs(part.value) < least_share_named * gap_us) break;
    causes.push_back(markup("{} µs {} in {}", rounded(std::abs(part.value)),
                            part.value > 0 ? "less" : "more", part.name));
  }
  return causes.empty() ? Html{} : markup(" The faster spends {}.", listed(causes));
}

}  // namespace

Html comparison(const SweepView& view, const Quantity& quantity) {
  return Comparison{view, quantity}.sentences();
}

Html widest_gap(const SweepView& view, const Quantity& quantity) {
  const std::vector<Standing> all = standings(view, quantity);
  if (all.empty()) return {};
  const Standing& widest = *std::ranges::max_element(all, {}, [](const Standing& each) {
    return std::ranges::max(each.values) / std::ranges::min(each.values);
  });
  if (widest.leaders.size() == widest.values.size()) return {};
  const std::vector<double>& values = widest.values;
  const std::size_t low = std::ranges::min_element(values) - values.begin();
  const std::size_t high = std::ranges::max_element(values) - values.begin();
  const SweptKey& key = *view.row_key();
  const Html opening = view.groups().size() == 1
                           ? Html::text(quantity.title())
                           : markup("The gap is widest at {}, where {}",
                                    view.group_name(widest.group), quantity.name);
  return markup(
      "{} is {} for {} and {} for {}.{}", opening, quantity.amount(values[low]),
      key.value_name(low), quantity.amount(values[high]), key.value_name(high),
      causes_of_gap(view.point(widest.group + low * key.stride),
                    view.point(widest.group + high * key.stride), values[high] - values[low]));
}

}  // namespace hcasim::tools::html
