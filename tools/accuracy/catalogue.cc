#include "tools/accuracy/catalogue.h"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "scenarios/engine/load/error.h"
#include "tools/base/status.h"

namespace hcasim::tools::accuracy {

sim::Names<Use> names(Use) {
  static constexpr auto table = std::to_array<sim::Name<Use>>(
      {{Use::fit, "fit"}, {Use::check, "check"}, {Use::direction, "direction"}});
  return table;
}

sim::Names<Unit> names(Unit) {
  static constexpr auto table = std::to_array<sim::Name<Unit>>({{Unit::us, "us"},
                                                                {Unit::ns, "ns"},
                                                                {Unit::mib_per_s, "MiB/s"},
                                                                {Unit::mb_per_s, "MB/s"},
                                                                {Unit::mops, "Mops/s"},
                                                                {Unit::ops, "ops/s"},
                                                                {Unit::kops, "kops/s"},
                                                                {Unit::percent, "%"}});
  return table;
}

sim::Names<Ordinate> names(Ordinate) {
  static constexpr auto table = std::to_array<sim::Name<Ordinate>>(
      {{Ordinate::linear, "linear"}, {Ordinate::log, "log"}, {Ordinate::error, "error"}});
  return table;
}

const Series& Catalogue::series_named(std::string_view key) const {
  const auto found = std::ranges::find(series, key, &Series::key);
  if (found == series.end()) throw std::out_of_range{"no series " + scenarios::quote(key)};
  return *found;
}

void select_rows(Catalogue& catalogue, const std::vector<std::string>& prefixes,
                 const std::vector<Use>& uses) {
  std::set<std::string> idle{prefixes.begin(), prefixes.end()};
  const auto is_chosen = [&](const std::string& id, Use use) {
    if (!uses.empty() && std::ranges::count(uses, use) == 0) return false;
    bool matches = prefixes.empty();
    for (const std::string& prefix : prefixes) {
      if (!id.starts_with(prefix)) continue;
      idle.erase(prefix);
      matches = true;
    }
    return matches;
  };
  for (Series& series : catalogue.series) {
    std::erase_if(series.rows, [&](const Row& row) { return !is_chosen(row.id, row.use); });
  }
  std::erase_if(catalogue.contrasts, [&](const Contrast& contrast) {
    return std::ranges::count_if(contrast.ids, [&](const std::string& id) {
             return is_chosen(id, Use::direction);
           }) == 0;
  });
  if (idle.empty()) return;
  throw UsageError{std::string{uses.empty() ? "no row" : "no row of that use"} +
                   " has an id that starts with " + scenarios::quote(*idle.begin())};
}

}  // namespace hcasim::tools::accuracy
