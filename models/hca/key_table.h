#pragma once

#include <cstdint>
#include <unordered_map>

#include "models/hca/cache.h"
#include "models/hca/key_entry.h"
#include "models/hca/translation_table.h"

namespace hcasim::hca {

// The MPT, behind a write-through cache.
class KeyTable {
 public:
  KeyTable(Chip& chip, TranslationTable& translations);

  // Null, with the turn stalled, on a miss. The pointer is good until the table is next used.
  const KeyEntry* find(Turn& turn, std::uint32_t index);
  const KeyEntry* find(Turn& turn, Key key);

  // Only an entry that reaches memory stays on chip.
  void store(std::uint32_t index, const KeyEntry& entry);
  void clear() { cache_.clear(); }
  void forget_private_entries() { private_entries_.clear(); }

  // Tells the turn, and observers, why `key`, which selected `entry`, was of no use.
  void report(Turn& turn, KeyFault fault, KeyUse use, KeyUser user, const KeyEntry& entry, Key key,
              std::uint64_t address = 0, std::uint64_t length = 0) const;

 private:
  KeyEntry decode(std::uint32_t index, ConstBytes bytes) const;
  // Gives a copy, and leaves nothing on chip, so that the next search reads the table again.
  const KeyEntry* use_once(std::uint64_t tag, const KeyEntry& entry);

  Chip& chip_;
  TranslationTable& translations_;
  Cache<KeyEntry> cache_;
  std::unordered_map<std::uint32_t, KeyEntry> private_entries_;  // see Traits::private_keys
  KeyEntry used_once_;
};

}  // namespace hcasim::hca
