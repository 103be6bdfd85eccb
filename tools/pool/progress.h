#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "sim/time.h"

namespace hcasim::tools {

// Shows that a run is alive. Its methods give text for standard error: on a terminal, one line that
// is written over; for a log, a line now and then.
class Progress {
 public:
  enum class Audience { terminal, log };
  static constexpr std::chrono::seconds log_interval{30};

  // `noun` says what is counted, and must outlive this.
  Progress(std::size_t points, Audience audience, std::string_view noun = "points");
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // For one point to report its clock to. It works from a forked child.
  std::function<void(Time now)> odometer() const;
  void count_point() { ++done_; }
  // One that an earlier run did, and that so says nothing of how long the others will take.
  void count_earlier_point();

  // A terminal's line is kept within `columns`, since one that wraps cannot be written over.
  std::string update(std::chrono::seconds elapsed, std::size_t columns = std::string::npos);
  // Makes way for other output.
  std::string erase();

 private:
  using Tally = std::atomic<std::uint64_t>;

  std::string describe(std::chrono::seconds elapsed, std::size_t columns) const;
  std::string time_left(std::chrono::seconds elapsed) const;

  std::size_t points_;
  Audience audience_;
  std::string_view noun_;
  Tally* simulated_us_;  // in memory that children share
  std::size_t done_ = 0;
  std::size_t done_earlier_ = 0;
  std::string shown_;
  std::size_t columns_used_ = 0;
  std::chrono::seconds last_logged_{};
};

}  // namespace hcasim::tools
