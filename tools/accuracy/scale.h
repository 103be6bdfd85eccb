#pragma once

#include <string>
#include <vector>

namespace hcasim::tools::accuracy {

struct Tick {
  double value = 0;
  std::string label;
};

// An axis of a plot. Each factory covers the values from `low` to `high`.
struct Scale {
  // Includes 0.
  static Scale linear(double low, double high);
  static Scale decades(double low, double high);
  // Logarithmic, with ticks at sizes such as 4K.
  static Scale sizes(double low, double high);

  // How far along the axis a value lies, from 0 to 1.
  double fraction(double value) const;

  double start = 0;
  double end = 1;
  bool is_logarithmic = false;
  std::vector<Tick> ticks;
};

}  // namespace hcasim::tools::accuracy
