#include "driver_shim/hosting/preload/clocks.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

constexpr Picoseconds cycle = 400;
constexpr long nanoseconds_per_second = second / nanosecond;
constexpr time_t longest_seconds = 1'000'000;

constexpr std::array wall_clocks{CLOCK_REALTIME,        CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                                 CLOCK_REALTIME_COARSE, CLOCK_BOOTTIME,  CLOCK_TAI,
                                 CLOCK_MONOTONIC_COARSE};

// What each clock read when the process joined.
struct ClockOrigins {
  Picoseconds time = 0;
  std::array<timespec, CLOCK_TAI + 1> readings{};
  std::uint64_t cycles = 0;
};
constinit ClockOrigins origins;

timespec read_clock(clockid_t clock) {
  return later_by(origins.readings[clock], read_time() - origins.time);
}

// A loop that watches gettimeofday and does nothing else would get each answer a hundred times.
// It sees the same answers if some of those turns are left out.
void skip_repeated_readings() {
  constexpr int most_repeats = 8;
  static constinit thread_local Picoseconds last_read = 0;
  static constinit thread_local int repeats = 0;
  const Picoseconds now = thread_time();
  repeats = now == last_read + run_status().costs.clock_read ? repeats + 1 : 0;
  if (repeats == most_repeats) {
    spend(microsecond - (now - origins.time) % microsecond);
    repeats = 0;
  }
  last_read = thread_time();
}

}  // namespace

// Whole microseconds, so that gettimeofday rounds the same way in every run.
void start_clocks(Picoseconds now) {
  origins.time = now;
  origins.cycles = __builtin_ia32_rdtsc();
  for (const clockid_t clock : wall_clocks) {
    timespec reading = real_clock(clock);
    reading.tv_nsec -= reading.tv_nsec % 1000;
    origins.readings[clock] = later_by(reading, microsecond);
  }
}

bool is_simulated(clockid_t clock) {
  return is_timed() && std::ranges::find(wall_clocks, clock) != wall_clocks.end();
}

// The C library would read the cycle counter.
timespec real_clock(clockid_t clock) {
  timespec reading{};
  syscall(SYS_clock_gettime, clock, &reading);
  return reading;
}

Picoseconds duration_of(const timespec& duration) {
  return std::min(duration.tv_sec, longest_seconds) * second + duration.tv_nsec * nanosecond;
}

Picoseconds time_until(clockid_t clock, const timespec& reading) {
  const timespec now = later_by(origins.readings[clock], thread_time() - origins.time);
  if (reading.tv_sec < now.tv_sec) return 0;
  const Picoseconds ahead = duration_of({reading.tv_sec - now.tv_sec, reading.tv_nsec});
  return ahead - std::min(ahead, now.tv_nsec * nanosecond);
}

timespec later_by(timespec reading, Picoseconds duration) {
  const long nanoseconds = reading.tv_nsec + static_cast<long>(duration / nanosecond);
  return {.tv_sec = reading.tv_sec + nanoseconds / nanoseconds_per_second,
          .tv_nsec = nanoseconds % nanoseconds_per_second};
}

void trap_cycle_counter(bool trapped) {
  const KeepErrno keep;
  prctl(PR_SET_TSC, trapped ? PR_TSC_SIGSEGV : PR_TSC_ENABLE);
}

std::uint64_t read_cycle_counter() { return origins.cycles + (read_time() - origins.time) / cycle; }

int open_simulated_cpuinfo(const char* path) {
  if (!traps_clocks() || path == nullptr || std::string_view{path} != "/proc/cpuinfo") return -1;
  FILE* real = HCASIM_NEXT(fopen)(path, "re");
  if (real == nullptr) return -1;
  const int copy = memfd_create("cpuinfo", MFD_CLOEXEC);
  char* line = nullptr;
  std::size_t room = 0;
  while (getline(&line, &room, real) > 0) {
    if (std::string_view{line}.starts_with("cpu MHz")) {
      dprintf(copy, "cpu MHz\t\t: %d.000\n", static_cast<int>(microsecond / cycle));
    } else {
      dprintf(copy, "%s", line);
    }
  }
  std::free(line);
  std::fclose(real);
  lseek(copy, 0, SEEK_SET);
  return copy;
}

extern "C" int clock_gettime_hook(clockid_t clock, timespec* reading) {
  if (!is_simulated(clock)) return HCASIM_NEXT(clock_gettime)(clock, reading);
  *reading = read_clock(clock);
  return 0;
}
HCASIM_INTERPOSE(clock_gettime, clock_gettime_hook);

extern "C" int gettimeofday_hook(timeval* reading, void* zone) {
  if (!is_timed()) return HCASIM_NEXT(gettimeofday)(reading, zone);
  if (zone != nullptr) syscall(SYS_gettimeofday, nullptr, zone);
  skip_repeated_readings();
  const timespec now = read_clock(CLOCK_REALTIME);
  if (reading != nullptr) *reading = {.tv_sec = now.tv_sec, .tv_usec = now.tv_nsec / 1000};
  return 0;
}
HCASIM_INTERPOSE(gettimeofday, gettimeofday_hook);

extern "C" time_t time_hook(time_t* reading) {
  if (!is_timed()) return HCASIM_NEXT(time)(reading);
  const time_t now = read_clock(CLOCK_REALTIME).tv_sec;
  if (reading != nullptr) *reading = now;
  return now;
}
HCASIM_INTERPOSE(time, time_hook);

extern "C" int timespec_get_hook(timespec* reading, int base) {
  if (!is_timed() || base != TIME_UTC) return HCASIM_NEXT(timespec_get)(reading, base);
  *reading = read_clock(CLOCK_REALTIME);
  return base;
}
HCASIM_INTERPOSE(timespec_get, timespec_get_hook);

}  // namespace hcasim::hosting::preload
