#include "tools/baseline/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cstring>

#include "tools/report/figures.h"
#include "tools/report/valid_text.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::baseline {
namespace {

using scenarios::Value;

// YAML limits the length of a key, and a swept value may be a whole list of faults.
constexpr std::size_t widest_label = 300;

std::string spelling_of(const Value& value) {
  if (value.kind == Value::Kind::nothing) return "null";
  if (value.kind == Value::Kind::scalar) {
    // A whole number, such as a seed, may have more digits than a double.
    const bool is_whole = value.text.find_first_not_of("0123456789") == std::string::npos;
    const std::optional<double> number = is_whole ? std::nullopt : number_in(value.text);
    return number ? fmt::to_string(*number) : valid_text(value.text);
  }
  std::vector<std::string> parts;
  for (const scenarios::ValuePtr& item : value.items) parts.push_back(spelling_of(*item));
  if (value.kind == Value::Kind::list) return fmt::format("[{}]", fmt::join(parts, ", "));
  for (const scenarios::Entry& entry : value.entries) {
    parts.push_back(valid_text(entry.key) + ": " + spelling_of(*entry.value));
  }
  std::ranges::sort(parts);
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

}  // namespace

bool NaturalOrder::operator()(const std::string& left, const std::string& right) const {
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

std::string setting_of(const std::string& key, const Value& value) {
  return valid_text(key) + "=" + spelling_of(value);
}

std::string label_of(std::vector<std::string> settings) {
  if (settings.empty()) return std::string{only_point};
  std::ranges::sort(settings);
  std::string label = fmt::format("{}", fmt::join(settings, ", "));
  if (width_of(label) <= widest_label) return label;
  boost::crc_32_type digest;
  digest.process_bytes(label.data(), label.size());
  return fmt::format("{} {:08x}", shorten(label, widest_label), digest.checksum());
}

std::string label_of(const scenarios::Study& study, std::size_t point) {
  std::vector<std::string> settings;
  for (std::size_t axis = 0; axis < study.axes().size(); ++axis) {
    settings.push_back(setting_of(study.axes()[axis].path, study.value(point, axis)));
  }
  return label_of(std::move(settings));
}

Record record_of(const Outcome& outcome) {
  Record record{valid_text(outcome.study.name())};
  for (std::size_t point = 0; point < outcome.points.size(); ++point) {
    Figures figures = figures_of(outcome.points[point]);
    for (NamedText& figure : figures) figure.name = valid_text(figure.name);
    record.points[label_of(outcome.study, point)] = std::move(figures);
  }
  return record;
}

}  // namespace hcasim::tools::baseline
