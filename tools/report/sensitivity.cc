#include "tools/report/sensitivity.h"

#include <array>

namespace hcasim::tools {

sim::Names<Ranking> names(Ranking /*tag*/) {
  using enum Ranking;
  static constexpr auto table = std::to_array<sim::Name<Ranking>>({
      {holds, "holds"},
      {can_tie, "can_tie"},
      {can_flip, "can_flip"},
      {tied, "tied"},
  });
  return table;
}

}  // namespace hcasim::tools
