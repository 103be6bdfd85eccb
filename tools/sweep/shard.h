#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::tools {

// One of the parts into which the points of a run are dealt. By default, the only part.
struct Shard {
  static constexpr std::size_t most = 100'000;

  // Points count on from one scenario to the next.
  static Shard holding(std::size_t point, std::size_t count);
  bool holds(std::size_t point) const { return holding(point, count) == *this; }
  // Its own, of a run with `total`.
  std::vector<std::size_t> points(std::size_t total) const;
  bool operator==(const Shard&) const = default;

  std::size_t number = 1;  // from 1
  std::size_t count = 1;
};

// "I/N". Some count from 0 and some from 1, so 0/N is N/N. Throws UsageError.
Shard parse_shard(std::string_view text);
std::string to_string(const Shard& shard);

}  // namespace hcasim::tools
