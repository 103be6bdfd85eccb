#include "sim/statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hcasim::sim {
namespace {

constexpr int significant_bits = 14;

std::uint64_t bucket_of(Time sample) {
  const auto picoseconds = static_cast<std::uint64_t>(sample.count());
  const int dropped = std::max(0, static_cast<int>(std::bit_width(picoseconds)) - significant_bits);
  return picoseconds >> dropped << dropped;
}

double average_us(long double total_ps, std::uint64_t count) {
  return count == 0 ? 0 : static_cast<double>(total_ps / count) / 1e6;
}

}  // namespace

void Distribution::add(Time sample) {
  Bucket& bucket = buckets_[bucket_of(sample)];
  ++bucket.count;
  bucket.total_ps += sample.count();
  ++count_;
  total_ps_ += sample.count();
}

double Distribution::mean_us() const { return average_us(total_ps_, count_); }

double Distribution::percentile_us(double percent) const {
  const double rank = std::ceil(percent * static_cast<double>(count_) / 100);
  std::uint64_t seen = 0;
  for (const auto& [floor, bucket] : buckets_) {
    seen += bucket.count;
    if (static_cast<double>(seen) >= rank) return average_us(bucket.total_ps, bucket.count);
  }
  return 0;
}

}  // namespace hcasim::sim
