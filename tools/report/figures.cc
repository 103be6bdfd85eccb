#include "tools/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace hcasim::tools {

int decimals_of(std::string_view name) {
  const bool is_fine = name.ends_with("_us") || name.ends_with("_gbps") || name.ends_with("_mops");
  return is_fine ? 3 : 0;
}

std::string format_metric(std::string_view name, double value) {
  return format_decimal(value, decimals_of(name));
}

std::string format_decimal(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", std::abs(value), decimals);
  const bool is_zero = text.find_first_not_of("0.") == std::string::npos;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > 3; at -= 3) {
    text.insert(at - 3, ",");
  }
  return value < 0 && !is_zero ? "-" + text : text;
}

std::string format_difference(double value, double reference, int decimals) {
  const std::string text = format_decimal(value - reference, decimals);
  return value > reference && text != format_decimal(0, decimals) ? "+" + text : text;
}

std::string format_change(double value, double reference) {
  if (reference == 0) return value == 0 ? "0.0%" : "-";
  return format_difference(100 * value / reference, 100, 1) + "%";
}

}  // namespace hcasim::tools
