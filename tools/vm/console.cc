#include "tools/vm/console.h"

#include <algorithm>
#include <array>

namespace hcasim::tools::vm {
namespace {

using namespace std::string_view_literals;

constexpr std::array warning_starts{"WARNING:"sv,
                                    "BUG:"sv,
                                    "BUG "sv,
                                    "Oops:"sv,
                                    "kernel BUG at"sv,
                                    "UBSAN:"sv,
                                    "general protection fault"sv,
                                    "divide error:"sv,
                                    "invalid opcode:"sv,
                                    "stack segment:"sv,
                                    "watchdog: BUG:"sv,
                                    "INFO: task "sv,
                                    "rcu: INFO:"sv,
                                    "INFO: trying to register non-static"sv};
constexpr std::array warning_ends{"</TASK>"sv, "---[ end "sv};
constexpr std::string_view panic_start = "Kernel panic - not syncing: ";
constexpr std::size_t longest_warning = 80;

// Drops "[    1.234567]", any "[    T1]" after it, and the blanks that follow.
std::string_view message_of(std::string_view line) {
  while (line.starts_with('[') && line.find(']') != std::string_view::npos) {
    line.remove_prefix(line.find(']') + 1);
  }
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

bool starts_with_any(std::string_view text, const auto& starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

void Console::take(std::string_view line) {
  tail_.emplace_back(line);
  if (tail_.size() > tail_lines) tail_.pop_front();

  const std::string_view message = message_of(line);
  if (!panic_ && message.starts_with(panic_start)) panic_ = message.substr(panic_start.size());

  // One oops has several lines that could each start a warning.
  if (lines_left_in_warning_ == 0) {
    if (!starts_with_any(message, warning_starts) || warnings_.size() == max_warnings) return;
    warnings_.emplace_back(message);
    lines_left_in_warning_ = longest_warning;
  }
  if (warnings_.size() == 1) first_warning_.emplace_back(line);
  lines_left_in_warning_ = starts_with_any(message, warning_ends) ? 0 : lines_left_in_warning_ - 1;
}

}  // namespace hcasim::tools::vm
