#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>

#include "tools/pool/progress.h"

namespace hcasim::tools {

// Both of standard error. A width that is not known is npos.
Progress::Audience find_audience();
std::size_t terminal_columns();

// Puts a Progress on standard error, in the form that suits it, and keeps its time.
class ProgressDisplay {
 public:
  ProgressDisplay(std::size_t count, std::string_view noun);
  ~ProgressDisplay();

  std::function<void(Time now)> odometer() const { return progress_.odometer(); }
  void count_point() { progress_.count_point(); }
  void count_earlier_point() { progress_.count_earlier_point(); }
  void show();
  void erase();

 private:
  Progress progress_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace hcasim::tools
