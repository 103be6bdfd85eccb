#pragma once

#include <cstdint>

#include "models/hca/cache.h"
#include "models/hca/key_entry.h"

namespace hcasim::hca {

// The MPT: in host memory, behind a write-through cache.
class KeyTable {
 public:
  explicit KeyTable(Chip& chip);

  // Null, with the turn stalled, on a miss. The pointer is good until the table is next used.
  const KeyEntry* find(Turn& turn, std::uint32_t index);
  const KeyEntry* find(Turn& turn, Key key) { return find(turn, chip_.formats.key_index(key)); }

  // Only an entry that reaches memory stays on chip.
  void store(std::uint32_t index, const KeyEntry& entry);
  void clear() { cache_.clear(); }

  // Tells observers why `key`, which selected `entry`, was of no use.
  void report(const Turn& turn, KeyFault fault, KeyUse use, KeyUser user, const KeyEntry& entry,
              Key key, std::uint64_t address = 0, std::uint64_t length = 0) const;

 private:
  Chip& chip_;
  Cache<KeyEntry> cache_;
};

}  // namespace hcasim::hca
