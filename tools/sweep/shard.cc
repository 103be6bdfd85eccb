#include "tools/sweep/shard.h"

#include <fmt/format.h>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"
#include "tools/base/status.h"

namespace hcasim::tools {

// Each round of the deal starts one shard later. Otherwise, a count that matched the last swept
// key would give one shard all the costly values of it.
Shard Shard::holding(std::size_t point, std::size_t count) {
  return {.number = (point + point / count) % count + 1, .count = count};
}

std::vector<std::size_t> Shard::points(std::size_t total) const {
  std::vector<std::size_t> own;
  for (std::size_t round = 0; round * count < total; ++round) {
    const std::size_t point = round * count + (number - 1 + count - round % count) % count;
    if (point < total) own.push_back(point);
  }
  return own;
}

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  try {
    if (slash != std::string_view::npos) {
      const std::size_t number = sim::parse_count(text.substr(0, slash));
      const std::size_t count = sim::parse_count(text.substr(slash + 1));
      if (count >= 1 && count <= Shard::most && number <= count) {
        return {.number = number == 0 ? count : number, .count = count};
      }
    }
  } catch (const sim::BadValue&) {  // The message below says more.
  }
  throw UsageError{
      fmt::format("--shard: {} is not I/N, such as 2/8, with N from 1 to {} and I from 0 to N",
                  scenarios::quote(text), Shard::most)};
}

std::string to_string(const Shard& shard) {
  return fmt::format("{}/{}", shard.number, shard.count);
}

}  // namespace hcasim::tools
