#include "tools/baseline/tolerance.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "scenarios/engine/load/error.h"
#include "tools/baseline/baseline.h"
#include "tools/report/figures.h"

namespace hcasim::tools::baseline {
namespace {

using scenarios::LoadError;
using scenarios::quote;

double read_absolute(const scenarios::Value& value) {
  const std::optional<double> number = number_in(value.text);
  if (number && *number >= 0) return *number;
  throw LoadError{value.place.location(),
                  "'absolute' is a number from 0, in the figure's own unit, and not " +
                      quote(to_string(value))};
}

// A bare 2 could mean 2% or 200%.
double read_relative(const scenarios::Value& value) {
  const std::string_view text = value.text;
  const bool is_percent = text.ends_with('%');
  const std::optional<double> number = number_in(text.substr(0, text.find_last_not_of(" %") + 1));
  if (number && *number >= 0 && is_percent) return *number / 100;
  if (number && *number >= 0 && *number < 1) return *number;
  throw LoadError{value.place.location(),
                  "'relative' is a percentage such as 2%, or a fraction below 1, and not " +
                      quote(to_string(value))};
}

}  // namespace

bool Tolerance::covers(const std::string& figure) const {
  return pattern == figure || fnmatch(pattern.c_str(), figure.c_str(), 0) == 0;
}

double Tolerance::allowance(double stored) const {
  return std::max(absolute, relative * std::abs(stored));
}

Tolerance read_tolerance(const scenarios::Entry& entry) {
  if (entry.value->entries.empty()) {
    throw LoadError{entry.place.location(),
                    fmt::format("the tolerance of {} is a map, such as {{relative: 1%}} or "
                                "{{absolute: 0.05}}",
                                quote(entry.key))};
  }
  Tolerance tolerance{entry.key};
  for (const scenarios::Entry& bound : entry.value->entries) {
    if (bound.key == "absolute") {
      tolerance.absolute = read_absolute(*bound.value);
    } else if (bound.key == "relative") {
      tolerance.relative = read_relative(*bound.value);
    } else {
      throw LoadError{bound.place.location(),
                      fmt::format("unknown key {} in a tolerance{}", quote(bound.key),
                                  scenarios::suggest(bound.key, {"absolute", "relative"}))};
    }
    tolerance.bounds.push_back({bound.key, bound.value->text});
    if (bound.place.line != entry.place.line) tolerance.is_on_one_line = false;
  }
  return tolerance;
}

const Tolerance* tolerance_for(const std::vector<Tolerance>& tolerances,
                               const std::string& figure) {
  const Tolerance* best = nullptr;
  for (const Tolerance& tolerance : tolerances) {
    if (tolerance.pattern == figure) return &tolerance;
    const bool is_longer = best == nullptr || tolerance.pattern.size() > best->pattern.size();
    if (is_longer && tolerance.covers(figure)) best = &tolerance;
  }
  return best;
}

}  // namespace hcasim::tools::baseline
