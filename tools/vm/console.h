#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::tools::vm {

// What is worth keeping of the guest kernel's console, however much it prints.
class Console {
 public:
  static constexpr std::size_t tail_lines = 100;
  static constexpr std::size_t max_warnings = 20;

  void take(std::string_view line);

  // The first line of each warning, oops or lock-up, without its time stamp. Later ones are
  // dropped.
  const std::vector<std::string>& warnings() const { return warnings_; }
  // All of the first, with its stack trace.
  const std::vector<std::string>& first_warning() const { return first_warning_; }
  // The reason that the kernel gave.
  const std::optional<std::string>& panic() const { return panic_; }
  const std::deque<std::string>& tail() const { return tail_; }

 private:
  std::vector<std::string> warnings_;
  std::vector<std::string> first_warning_;
  std::optional<std::string> panic_;
  std::deque<std::string> tail_;
  std::size_t lines_left_in_warning_ = 0;
};

}  // namespace hcasim::tools::vm
