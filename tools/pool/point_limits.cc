#include "tools/pool/point_limits.h"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <string>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"
#include "tools/base/status.h"

namespace hcasim::tools {

std::optional<WallTime> parse_time_limit(std::string_view option, std::string_view text) {
  const std::map<std::string, double> seconds_in{{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                 {"m", 60}, {"min", 60},  {"h", 3600}};
  const std::string plain = boost::trim_copy(sim::lower_case(text));
  double number = 0;
  const auto [rest, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  const auto unit = seconds_in.find(boost::trim_copy(std::string{rest}));
  if (error != std::errc{} || unit == seconds_in.end() || !std::isfinite(number) || number < 0) {
    throw UsageError{fmt::format("{}: {} is not a time such as 90s, 10m or 2h, or 0 for no limit",
                                 option, scenarios::quote(text))};
  }
  if (number == 0) return std::nullopt;
  return WallTime{number * unit->second};
}

}  // namespace hcasim::tools
