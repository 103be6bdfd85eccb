#include "tests/support/cards.h"

#include <stdexcept>

namespace hcasim::test {
namespace {

Features features_of(const Card& card) {
  const presets::Abilities& can = card.abilities;
  const auto when = [](bool condition, Features feature) { return condition ? feature : any_card; };
  return (fabric::is_ethernet(can.links.front()) ? iwarp : infiniband) |
         when(can.atomics, atomics) | when(can.immediates, immediates) |
         when(can.max_srqs != 0, srqs) | when(can.windows, windows) |
         when(can.memory_extensions, memory_extensions) |
         when(can.read_with_invalidate, read_with_invalidate) | when(can.fmr, fmrs) |
         when(card.family != presets::Family::tavor, key_tags) |
         when(card.family == presets::Family::mlx4, connectx);
}

}  // namespace

bool has(const Card& card, Features needed) { return (features_of(card) & needed) == needed; }

std::vector<const Card*> cards_with(Features needed) {
  std::vector<const Card*> cards;
  for (const Card* card : presets::all_presets()) {
    if (has(*card, needed)) cards.push_back(card);
  }
  if (cards.empty()) throw std::logic_error{"no card has the features that the test needs"};
  return cards;
}

}  // namespace hcasim::test
