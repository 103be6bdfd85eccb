#include "sim/time_window.h"

#include <fmt/format.h>

#include "sim/units.h"

namespace hcasim::sim {
namespace {

Time parse_window_edge(std::string_view text, Time if_open) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return if_open;
  return parse_time(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

}  // namespace

TimeWindow parse_time_window(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos || text.rfind("..") != dots) {
    throw BadValue{
        fmt::format("'{}' is not a window of time, such as 10us..25us, 10us.. or ..25us", text)};
  }
  const TimeWindow window{.from = parse_window_edge(text.substr(0, dots), Time{0}),
                          .to = parse_window_edge(text.substr(dots + 2), never)};
  if (window.from >= window.to) {
    throw BadValue{fmt::format("the window '{}' is empty: it must end after it begins", text)};
  }
  return window;
}

}  // namespace hcasim::sim
