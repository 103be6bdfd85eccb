#include "tools/command/progress.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

namespace hcasim::tools {
namespace {

template <typename T>
T* make_shared_with_children() {
  void* memory =
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
  return std::construct_at(static_cast<T*>(memory));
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

std::string Progress::update(std::chrono::seconds elapsed) {
  if (done_ == points_) return "";
  const std::string line = fmt::format("{} of {} {} done, {} ms simulated in {} s", done_, points_,
                                       noun_, *simulated_us_ / 1000, elapsed.count());
  if (audience_ == Audience::terminal) {
    columns_used_ = std::max(columns_used_, line.size());
    return fmt::format("\r{:{}}", line, columns_used_);
  }
  if (elapsed - last_logged_ < log_interval) return "";
  last_logged_ = elapsed;
  return line + '\n';
}

std::string Progress::erase() {
  if (columns_used_ == 0) return "";
  return fmt::format("\r{:{}}\r", "", std::exchange(columns_used_, 0));
}

}  // namespace hcasim::tools
