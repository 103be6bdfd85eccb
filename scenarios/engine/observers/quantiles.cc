#include "scenarios/engine/observers/quantiles.h"

#include <array>
#include <utility>

namespace hcasim::scenarios {
namespace {

constexpr auto reported_percents =
    std::to_array<double>({0,  1,  2,  5,  10, 15, 20, 25, 30, 35, 40,   45,   50,    55,
                           60, 65, 70, 75, 80, 85, 90, 95, 98, 99, 99.5, 99.9, 99.99, 100});

}  // namespace

void add_distribution(PointResult& result, std::string name, const sim::Distribution& latencies) {
  if (latencies.count() == 0) return;
  LatencyDistribution table{.name = std::move(name), .samples = latencies.count()};
  for (const double percent : reported_percents) {
    table.quantiles.push_back({percent, latencies.percentile_us(percent)});
  }
  result.distributions.push_back(std::move(table));
}

}  // namespace hcasim::scenarios
