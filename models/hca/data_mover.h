#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "models/hca/key_table.h"
#include "models/hca/translation_table.h"
#include "sim/queue.h"

namespace hcasim::hca {

// Bytes `begin` to `end` of a buffer, on their way to or from host memory. It remembers how far
// it has got, so that a cache miss part of the way through repeats no DMA.
struct Transfer {
  sim::BufferRef buffer;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t moved = 0;
  Time finished{};  // when the last burst so far is in the card, or in memory

  std::uint32_t size() const { return end - begin; }
};

// Memory as a work request or a packet names it: from `offset` bytes into a list of segments.
struct KeyedMemory {
  KeyUser user;
  KeyUse use{};
  std::span<const Sge> sges;
  std::uint64_t offset = 0;
  std::optional<Key> reserved_lkey;
  bool may_overhang = false;  // a segment may pass its region's end, if the data does not
};

// Where a ring's slot lies, and how many slots from it to the end of its page or of the ring.
struct SlotRun {
  Progress progress = Progress::refused;
  host::BusAddress address{};
  std::uint32_t slots = 0;
};

// The only way from a key to host memory. It checks the key for every burst.
class DataMover {
 public:
  DataMover(Chip& chip, KeyTable& keys, TranslationTable& translations)
      : chip_{chip}, keys_{keys}, translations_{translations} {}

  Progress read(Turn& turn, const KeyedMemory& from, Transfer& transfer);
  Progress write(Turn& turn, const KeyedMemory& to, Transfer& transfer);
  // Checks a key as a transfer would, and moves nothing.
  Progress check(Turn& turn, KeyUser user, KeyUse use, const Sge& range);
  SlotRun locate(Turn& turn, const Ring& ring, std::uint32_t counter);

  // When the reads already issued under a key will all have been answered. Writes need no such
  // wait, because whatever the card writes later lands after them.
  Time reads_drained_at(std::uint32_t key_index) const;

 private:
  enum class Direction { from_host, to_host };
  struct PendingRead {
    std::uint32_t key_index;
    Time finished;
  };

  Progress move(Turn& turn, Direction direction, const KeyedMemory& memory, Transfer& transfer);
  Translation resolve(Turn& turn, const KeyedMemory& memory, const Sge& sge, std::uint32_t offset);
  Translation resolve(Turn& turn, const Ring& ring, std::uint64_t offset);
  void note_read(Key key, Time now, Time finished);

  Chip& chip_;
  KeyTable& keys_;
  TranslationTable& translations_;
  sim::Queue<PendingRead> pending_reads_;
};

}  // namespace hcasim::hca
