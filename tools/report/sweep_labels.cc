#include "tools/report/sweep_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

constexpr std::size_t widest_label = 36;

}  // namespace

SweepLabels::SweepLabels(const scenarios::Study& study) : study_{study} {
  for (std::size_t axis = 0; axis < study_.axes().size() && !compares_; ++axis) {
    if (study_.axes()[axis].values.size() == 1) continue;
    row_axis_ = axis;
    compares_ = axis == study_.compared_axis();
  }
}

std::string SweepLabels::row_heading() const {
  return shorten(short_name(row_axis_), widest_label);
}

std::string SweepLabels::row(std::size_t point) const {
  return shorten(to_string(study_.value(point, row_axis_)), widest_label);
}

std::string SweepLabels::group(std::size_t point) const {
  std::vector<std::string> settings;
  for (std::size_t axis = 0; axis < study_.axes().size(); ++axis) {
    if (axis == row_axis_ || study_.axes()[axis].values.size() == 1) continue;
    settings.push_back(short_name(axis) + " " + to_string(study_.value(point, axis)));
  }
  return fmt::format("{}", fmt::join(settings, ", "));
}

// The end of the path, unless another swept key ends the same way.
std::string SweepLabels::short_name(std::size_t axis) const {
  const auto last_part = [](const scenarios::Axis& swept) {
    return swept.path.substr(swept.path.rfind('.') + 1);
  };
  const scenarios::Axis& swept = study_.axes()[axis];
  const bool is_unique = std::ranges::count(study_.axes(), last_part(swept), last_part) == 1;
  return is_unique ? last_part(swept) : swept.path;
}

}  // namespace hcasim::tools
