#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

#include "models/hca/cache.h"
#include "models/hca/contexts.h"

namespace hcasim::hca {

// Where a byte lies, and how many bytes from it to the end of its page.
struct Translation {
  Progress progress = Progress::refused;
  host::BusAddress address{};
  std::uint32_t contiguous = 0;
};

// The MTT, behind a cache of eight entries to a line. Entries are dropped one by
// one, since a line may hold both a key's pages and a busy ring's.
class TranslationTable {
 public:
  explicit TranslationTable(Chip& chip);

  Translation translate(Turn& turn, const PageList& pages, std::uint64_t offset);

  // Copies `count` entries, as fetched from a page list, into the table. They are not kept on chip.
  void store(std::uint64_t first, const sim::BufferRef& entries, std::uint32_t count);

  // Software writes the table directly, so the card forgets a range whenever it changes hands.
  void drop(const PageList& pages, std::uint64_t length);
  void drop(const Ring& ring);
  void clear() { cache_.clear(); }

 private:
  static constexpr std::uint32_t line_entries = 8;
  struct Line {
    std::array<std::optional<host::BusAddress>, line_entries> pages;
    std::bitset<line_entries> dropped;
  };

  Translation look_up(Turn& turn, std::uint64_t index);
  const Line* load(Turn& turn, std::uint64_t line);
  void drop_entries(std::uint64_t first, std::uint64_t count);
  void drop_within_line(std::uint64_t first, std::uint64_t end);

  Chip& chip_;
  Cache<Line> cache_;
};

}  // namespace hcasim::hca
