#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace hcasim::tools {

using WallTime = std::chrono::duration<double>;

// When a point's process is given up on.
struct PointLimits {
  std::optional<WallTime> timeout;
  std::optional<WallTime> stall;  // with no change in its simulated time
};

// Building a large system and summing up its results take no simulated time, and must fit in this.
inline constexpr WallTime default_stall_limit{60};

// "90", "90s", "1.5m" or "2h". Zero is no limit. Throws UsageError, which names the option.
std::optional<WallTime> parse_time_limit(std::string_view option, std::string_view text);

}  // namespace hcasim::tools
