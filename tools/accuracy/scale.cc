#include "tools/accuracy/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "tools/report/figures.h"

namespace hcasim::tools::accuracy {
namespace {

constexpr int most_ticks = 6;

// Keeps the outermost points off the ends of a logarithmic axis.
Scale logarithmic(double low, double high) {
  const double margin = std::max(std::pow(high / low, 0.04), 1.1);
  return {.start = low / margin, .end = high * margin, .is_logarithmic = true};
}

// The least of 1, 2 and 5 times a power of ten that is at least `step`.
double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step) return factor * power;
  }
  return 10 * power;
}

std::string size_label(int exponent) {
  constexpr auto prefixes = std::to_array<std::string_view>({"", "K", "M", "G", "T", "P", "E"});
  return fmt::format("{}{}", 1 << (exponent % 10), prefixes.at(exponent / 10));
}

}  // namespace

Scale Scale::linear(double low, double high) {
  low = std::min(low, 0.0);
  high = std::max({high, 0.0, low + 1});
  const double step = round_step((high - low) / most_ticks);
  const int first = static_cast<int>(std::floor(low / step));
  const int last = static_cast<int>(std::ceil(high / step));
  Scale scale{.start = first * step, .end = last * step};
  for (int index = first; index <= last; ++index) {
    scale.ticks.push_back({index * step, format_decimal(index * step, step < 1 ? 1 : 0)});
  }
  return scale;
}

Scale Scale::decades(double low, double high) {
  Scale scale = logarithmic(low, high);
  const bool is_short = high / low < 50;
  for (int exponent = -1; std::pow(10, exponent) <= scale.end; ++exponent) {
    for (const int factor : {1, 2, 5}) {
      const double value = factor * std::pow(10, exponent);
      if ((factor > 1 && !is_short) || value < scale.start || value > scale.end) continue;
      scale.ticks.push_back({value, format_decimal(value, value < 1 ? 1 : 0)});
    }
  }
  return scale;
}

Scale Scale::sizes(double low, double high) {
  Scale scale = logarithmic(low, high);
  const int first = static_cast<int>(std::ceil(std::log2(low)));
  const int last = static_cast<int>(std::floor(std::log2(high)));
  const int step = 1 + (last - first) / most_ticks;
  for (int exponent = last; exponent >= first; exponent -= step) {
    scale.ticks.push_back({std::exp2(exponent), size_label(exponent)});
  }
  return scale;
}

double Scale::fraction(double value) const {
  return is_logarithmic ? std::log(value / start) / std::log(end / start)
                        : (value - start) / (end - start);
}

}  // namespace hcasim::tools::accuracy
