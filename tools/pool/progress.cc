#include "tools/pool/progress.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "sim/bytes.h"
#include "tools/pool/shared_memory.h"

namespace hcasim::tools {
namespace {

// As finely as an estimate deserves.
std::string format_duration(std::chrono::seconds duration) {
  const auto seconds = duration.count();
  if (seconds < 120) return fmt::format("{} s", seconds);
  const auto minutes = (seconds + 30) / 60;
  if (minutes < 60) return fmt::format("{} min", minutes);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

}  // namespace

Progress::Progress(std::size_t points, Audience audience, std::string_view noun)
    : points_{points},
      audience_{audience},
      noun_{noun},
      simulated_us_{make_shared_with_children<Tally>()} {}

Progress::~Progress() { munmap(simulated_us_, sizeof(Tally)); }

std::function<void(Time)> Progress::odometer() const {
  return [total = simulated_us_, counted = std::int64_t{0}](Time now) mutable {
    const std::int64_t reached = now / std::chrono::microseconds{1};
    *total += reached - std::exchange(counted, reached);
  };
}

void Progress::count_earlier_point() {
  ++done_;
  ++done_earlier_;
}

std::string Progress::time_left(std::chrono::seconds elapsed) const {
  const std::size_t timed = done_ - done_earlier_;
  if (timed == 0 || elapsed.count() == 0) return "";
  const std::chrono::seconds left{divide_up(elapsed.count() * (points_ - done_), timed)};
  return fmt::format(", about {} left", format_duration(left));
}

std::string Progress::describe(std::chrono::seconds elapsed, std::size_t columns) const {
  const std::string count = fmt::format("{} of {} {} done", done_, points_, noun_);
  const std::string left = time_left(elapsed);
  const std::string line = fmt::format("{}, {} ms simulated in {}{}", count, *simulated_us_ / 1000,
                                       format_duration(elapsed), left);
  return line.size() < columns ? line : (count + left).substr(0, columns - 1);
}

std::string Progress::update(std::chrono::seconds elapsed, std::size_t columns) {
  if (done_ == points_) return "";
  const std::string line = describe(elapsed, columns);
  if (audience_ == Audience::terminal) {
    if (std::exchange(shown_, line) == line) return "";
    columns_used_ = std::clamp(columns_used_, line.size(), columns - 1);
    return fmt::format("\r{:{}}", line, columns_used_);
  }
  if (elapsed - last_logged_ < log_interval) return "";
  last_logged_ = elapsed;
  return line + '\n';
}

std::string Progress::erase() {
  if (columns_used_ == 0) return "";
  shown_.clear();
  return fmt::format("\r{:{}}\r", "", std::exchange(columns_used_, 0));
}

}  // namespace hcasim::tools
