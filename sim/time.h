#pragma once

#include <chrono>
#include <cstdint>

#include "sim/modulus.h"

namespace hcasim {

// Simulated time, both instants and intervals. Whole picoseconds keep runs exact.
using Time = std::chrono::duration<std::int64_t, std::pico>;
inline constexpr Time never = Time::max();

constexpr double to_microseconds(Time time) { return static_cast<double>(time.count()) / 1e6; }

// A number of edges of some clock.
enum class Cycles : std::int64_t {};

// A clock is only a period: nothing toggles, so idle cycles cost nothing.
class Clock {
 public:
  constexpr explicit Clock(Time period) : period_{static_cast<std::uint64_t>(period.count())} {}

  // The period is rounded to a whole picosecond.
  static constexpr Clock from_megahertz(std::uint32_t megahertz) {
    return Clock{Time{(1'000'000 + megahertz / 2) / megahertz}};
  }
  // For what has no clock of its own, such as a cable or a program.
  static constexpr Clock continuous() { return Clock{Time{1}}; }

  constexpr Time period() const { return Time{period_.value()}; }
  constexpr bool is_continuous() const { return period() == Time{1}; }
  constexpr Time duration(Cycles cycles) const {
    return period() * static_cast<std::int64_t>(cycles);
  }
  constexpr std::int64_t cycle_at(Time time) const { return time / period(); }

  // The first edge at or after `time`.
  constexpr Time align(Time time) const {
    if (is_continuous() || time == never) return time;
    const Time past_edge{static_cast<std::uint64_t>(time.count()) % period_};
    return past_edge == Time{0} ? time : time + (period() - past_edge);
  }

 private:
  Modulus period_;  // in picoseconds
};

// The data rate of a serial link.
class Rate {
 public:
  static constexpr Rate from_gigabits(double gigabits_per_second) {
    return Rate{static_cast<std::int64_t>(8e6 / gigabits_per_second)};
  }
  constexpr Time time_for(std::uint64_t bytes) const {
    return Time{(static_cast<std::int64_t>(bytes) * femtoseconds_per_byte_ + 999) / 1000};
  }

 private:
  constexpr explicit Rate(std::int64_t femtoseconds) : femtoseconds_per_byte_{femtoseconds} {}
  std::int64_t femtoseconds_per_byte_;
};

}  // namespace hcasim
