#include "scenarios/embed/tlm/pacer.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "sim/bytes.h"

namespace hcasim::embed {
namespace {

constexpr std::uint64_t femtoseconds_per_picosecond = 1000;
// It leaves room for the longest timer before the end of `Time`.
constexpr Time latest_time = std::chrono::days{100};

// A resolution is a power of ten, so one of these is 1.
struct TickRatio {
  std::uint64_t picoseconds;
  std::uint64_t ticks;
};

TickRatio tick_ratio() {
  const auto femtoseconds = static_cast<std::uint64_t>(
      std::llround(sc_core::sc_get_time_resolution().to_seconds() * 1e15));
  if (femtoseconds < femtoseconds_per_picosecond) {
    return {1, femtoseconds_per_picosecond / femtoseconds};
  }
  return {femtoseconds / femtoseconds_per_picosecond, 1};
}

}  // namespace

Time from_kernel(const sc_core::sc_time& time) {
  const TickRatio ratio = tick_ratio();
  const std::uint64_t units = time.value() / ratio.ticks;
  if (units > latest_time.count() / ratio.picoseconds) {
    throw std::range_error{"hcasim's models cannot run past 100 days of simulated time"};
  }
  return Time{units * ratio.picoseconds};
}

sc_core::sc_time to_kernel(Time time) {
  const TickRatio ratio = tick_ratio();
  const std::uint64_t units = divide_up<std::uint64_t>(time.count(), ratio.picoseconds);
  if (units > sc_core::sc_max_time().value() / ratio.ticks) return sc_core::sc_max_time();
  return sc_core::sc_time::from_value(units * ratio.ticks);
}

void Pacer::advance() {
  advancing_ = true;
  scheduler_.run_until(kernel_now());
  advancing_ = false;

  const Time next = scheduler_.next_event();
  if (next == never) return;
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  const sc_core::sc_time then = std::max(to_kernel(next), now);
  if (then != sc_core::sc_max_time()) due_.notify(then - now);
}

void Pacer::catch_up() {
  if (advancing_) return;
  const Time idle_until = std::min(kernel_now(), scheduler_.next_event() - Time{1});
  if (idle_until > scheduler_.now()) scheduler_.run_until(idle_until);
}

}  // namespace hcasim::embed
