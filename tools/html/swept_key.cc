#include "tools/html/swept_key.h"

#include <algorithm>
#include <cmath>

#include "sim/units.h"
#include "tools/report/sweep_labels.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t longest_value = 60;
constexpr double least_logarithmic_ratio = 8;
constexpr double least_tick_gap = 0.11;  // of the axis

// Empty if `parse` refuses any of them.
template <typename Parse>
std::vector<double> parse_each(const std::vector<std::string>& labels, Parse parse) {
  std::vector<double> numbers;
  try {
    for (const std::string& label : labels) numbers.push_back(static_cast<double>(parse(label)));
  } catch (const sim::BadValue&) {
    numbers.clear();
  }
  return numbers;
}

double parse_microseconds(std::string_view text) { return to_microseconds(sim::parse_time(text)); }

// "clients.count", of nodes.clients.count.
std::string counted_thing(const std::string& path) {
  return shorten(path.substr(path.rfind('.', path.rfind('.') - 1) + 1), longest_value);
}

}  // namespace

SweptKey::SweptKey(const scenarios::Study& study, std::size_t axis_index)
    : axis{axis_index},
      stride{study.stride(axis)},
      name{shorten(SweepLabels{study}.short_name(axis), longest_value)} {
  for (const scenarios::ValuePtr& value : study.axes()[axis].values) {
    labels.push_back(shorten(to_string(*value), longest_value));
  }
  if (name == "count") name = counted_thing(study.axes()[axis].path);
  if (name.ends_with("size")) unit = "bytes";
  if (name.ends_with("queue_depth")) unit = "I/Os";
  numbers = parse_each(labels, sim::parse_real);
  if (numbers.empty()) numbers = parse_each(labels, parse_microseconds);
  if (numbers.empty()) numbers = parse_each(labels, sim::parse_size);
}

std::string SweptKey::value_name(std::size_t position) const {
  const std::string& label = labels[position];
  const bool is_flag = !parse_each({label}, sim::parse_flag).empty();
  return is_numeric() || is_flag ? setting(position) : label;
}

Scale SweptKey::scale() const {
  std::vector<Mark> all;
  for (std::size_t at = 0; at < size(); ++at) all.push_back({numbers[at], labels[at]});
  std::ranges::stable_sort(all, {}, &Mark::value);
  const double least = all.front().value;
  const double most = all.back().value;
  // Values that climb by factors, and not by steps, leave the middle one near the bottom.
  const bool is_logarithmic = least > 0 && most >= least_logarithmic_ratio * least &&
                              all[(size() - 1) / 2].value < 0.4 * most && size() > 2;
  const auto distance = [&](double from, double to) {
    return is_logarithmic ? std::log(to / from) : to - from;
  };
  const double gap = least_tick_gap * distance(least, most);

  Scale scale{unit.empty() ? name : name + " (" + unit + ")", is_logarithmic, {all.front()}};
  if (is_logarithmic) scale.title += ", log scale";
  for (const Mark& mark : all) {
    const bool has_room =
        distance(scale.marks.back().value, mark.value) > gap && distance(mark.value, most) > gap;
    if (has_room) scale.marks.push_back(mark);
  }
  scale.marks.push_back(all.back());
  return scale;
}

std::vector<std::size_t> spread_over(std::size_t count, std::size_t limit) {
  const std::size_t taken = std::min(count, limit);
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < taken; ++index) {
    indices.push_back(taken == 1 ? 0 : index * (count - 1) / (taken - 1));
  }
  return indices;
}

}  // namespace hcasim::tools::html
