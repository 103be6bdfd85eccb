#include "tools/html/standings.h"

#include <algorithm>
#include <cmath>

namespace hcasim::tools::html {
namespace {

constexpr double tie_share = 0.0005;

}  // namespace

bool Standing::is_leader(std::size_t position) const {
  return std::ranges::binary_search(leaders, position);
}

std::vector<Standing> standings(const SweepView& view, const Quantity& quantity) {
  const SweptKey& key = *view.row_key();
  std::vector<Standing> all;
  for (const std::size_t group : view.groups()) {
    Standing standing{group};
    for (std::size_t position = 0; position < key.size(); ++position) {
      const std::size_t point = group + position * key.stride;
      const std::optional<double> value = view.value(point, quantity);
      if (value > 0.0 && view.point(point).passed()) standing.values.push_back(*value);
    }
    if (standing.values.size() < key.size()) continue;
    const auto [least, most] = std::ranges::minmax(standing.values);
    const double best = quantity.more_is_better ? most : least;
    for (std::size_t position = 0; position < key.size(); ++position) {
      if (std::abs(standing.values[position] - best) < tie_share * best) {
        standing.leaders.push_back(position);
      }
    }
    all.push_back(std::move(standing));
  }
  return all;
}

}  // namespace hcasim::tools::html
