#include "driver_shim/checker/rules.h"

#include <array>

namespace hcasim::checker {

sim::Names<Rule> names(Rule /*tag*/) {
  using enum Rule;
  static constexpr auto table = std::to_array<sim::Name<Rule>>({
      {tavor_recv_unlinked, "tavor-recv-unlinked"},
  });
  return table;
}

}  // namespace hcasim::checker
