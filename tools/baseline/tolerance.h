#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/load/value.h"
#include "tools/report/sheet.h"

namespace hcasim::tools::baseline {

// How far a figure may move, in either direction.
struct Tolerance {
  bool covers(const std::string& figure) const;
  // The larger of the two bounds.
  double allowance(double stored) const;

  std::string pattern;  // a figure's name, in which * stands for any text
  double absolute = 0;
  double relative = 0;
  // As the user wrote it, which is how it is written back.
  std::vector<NamedText> bounds;
  bool is_on_one_line = true;
};

// Throws LoadError.
Tolerance read_tolerance(const scenarios::Entry& entry);

// The one that names the figure, or else the longest pattern that covers it. May be null.
const Tolerance* tolerance_for(const std::vector<Tolerance>& tolerances, const std::string& figure);

}  // namespace hcasim::tools::baseline
