#include "driver_shim/subnet/query.h"

#include <algorithm>
#include <array>

namespace hcasim::subnet {
namespace {

template <typename T>
bool is_selected(Selector selector, T offer, T bound) {
  switch (selector) {
    case Selector::greater: return offer > bound;
    case Selector::less: return offer < bound;
    case Selector::exactly: return offer == bound;
    case Selector::best: break;
  }
  return true;
}

}  // namespace

Scale mtu_scale() {
  static constexpr std::array<std::uint8_t, 5> codes{1, 2, 3, 4, 5};
  return codes;
}

Scale rate_scale() {
  // In Gb/s: 2.5, 5, 10, 14, 20, 25, 28, 30, 40, 50, 56, 60, 80, 100, 112, 120, 168, 200, 300, 400
  // and 600.
  static constexpr std::array<std::uint8_t, 21> codes{2, 5, 3,  11, 6,  15, 19, 4,  7,  20, 12,
                                                      8, 9, 16, 13, 10, 14, 17, 18, 21, 22};
  return codes;
}

bool Wish::is_met_by(std::uint8_t offer) const { return is_selected(selector, offer, code); }

bool Wish::is_met_by(std::uint8_t offer, Scale scale) const {
  if (selector == Selector::best) return true;
  const auto offered = std::ranges::find(scale, offer);
  const auto bound = std::ranges::find(scale, code);
  return offered != scale.end() && bound != scale.end() && is_selected(selector, offered, bound);
}

std::optional<std::uint8_t> Wish::best_up_to(std::uint8_t limit, Scale scale) const {
  std::optional<std::uint8_t> best;
  for (const std::uint8_t offer : scale) {
    if (is_met_by(offer, scale)) best = offer;
    if (offer == limit) return best;
  }
  return std::nullopt;
}

}  // namespace hcasim::subnet
