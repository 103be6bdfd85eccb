#include "tools/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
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

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc{} || read.ptr != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace hcasim::tools
