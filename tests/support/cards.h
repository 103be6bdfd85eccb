#pragma once

#include <cstdint>
#include <vector>

#include "models/presets/preset.h"

// Which cards a test of behaviour runs on: every preset that has the features it needs.
namespace hcasim::test {

using Card = presets::Preset;

enum Features : std::uint32_t {
  any_card = 0,
  infiniband = 1U << 0,  // with UC, UD, retries and NAKs
  iwarp = 1U << 1,
  atomics = 1U << 2,
  immediates = 1U << 3,
  srqs = 1U << 4,
  windows = 1U << 5,
  memory_extensions = 1U << 6,
  read_with_invalidate = 1U << 7,
  fmrs = 1U << 8,
  key_tags = 1U << 9,   // a key's low byte is its tag
  connectx = 1U << 10,  // what no other family has, such as BlueFlame and timestamps
};
constexpr Features operator|(Features a, Features b) { return Features{raw(a) | raw(b)}; }

bool has(const Card& card, Features needed);
// Throws if there is none, so that no test passes by running nowhere.
std::vector<const Card*> cards_with(Features needed);

// The rows of a table whose `needs` the card meets.
template <typename Row>
std::vector<Row> rows_for(const Card& card, std::vector<Row> rows) {
  std::erase_if(rows, [&](const Row& row) { return !has(card, row.needs); });
  return rows;
}

}  // namespace hcasim::test
