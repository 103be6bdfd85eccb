#include "tools/vm/tsc_rate.h"

#include <chrono>
#include <cmath>
#include <thread>

#include "tools/exec/status.h"

namespace hcasim::tools::vm {
namespace {

std::uint64_t read_tsc() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  throw ExecError{"vm needs an x86-64 host, since the guest runs the host's programs"};
#endif
}

struct TscReading {
  std::uint64_t ticks = 0;
  std::chrono::steady_clock::time_point time;
  std::uint64_t uncertainty = 0;  // in ticks
};

TscReading read_both_clocks() {
  const std::uint64_t before = read_tsc();
  const auto time = std::chrono::steady_clock::now();
  return {before, time, read_tsc() - before};
}

// This process may lose its processor between the two clocks.
TscReading best_reading() {
  TscReading best = read_both_clocks();
  for (int tries = 0; tries < 10; ++tries) {
    const TscReading next = read_both_clocks();
    if (next.uncertainty < best.uncertainty) best = next;
  }
  return best;
}

}  // namespace

std::uint64_t measure_tsc_khz() {
  const TscReading first = best_reading();
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  const TscReading last = best_reading();
  const std::chrono::duration<double, std::milli> span = last.time - first.time;
  return std::llround(static_cast<double>(last.ticks - first.ticks) / span.count());
}

}  // namespace hcasim::tools::vm
