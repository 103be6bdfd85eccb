#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/data_mover.h"
#include "models/hca/engine.h"

namespace hcasim::hca {

struct KeyOutcome {
  Progress progress = Progress::refused;
  Time finished{};  // when it may be reported
};

// Makes every change to the key table, one at a time, whether a WQE, a packet or a command asks.
// A change takes effect when it is accepted. It finishes when the engine has spent its cycles and
// no read under the old key is still in flight.
class KeyEngine {
 public:
  KeyEngine(Chip& chip, KeyTable& keys, TranslationTable& translations, const DataMover& mover)
      : chip_{chip}, keys_{keys}, translations_{translations}, mover_{mover} {}

  KeyOutcome bind(Turn& turn, KeyUser user, const Bind& request);
  // `page_list` holds pages_to_copy(request) entries.
  KeyOutcome fast_register(Turn& turn, KeyUser user, bool privileged, const FastRegister& request,
                           const sim::BufferRef& page_list);
  // `peer` is who sent the send-with-invalidate. Without one, the invalidate is local.
  KeyOutcome invalidate(Turn& turn, KeyUser user, Key key, std::optional<Lid> peer);

  KeyCommandResult install(std::uint32_t index, const KeyEntry& entry);
  KeyCommandResult remove(std::uint32_t index);
  KeyCommandResult query(std::uint32_t index);

 private:
  // An entry with its place in the table. A copy, since a look-up may evict any other line.
  struct Slot {
    std::uint32_t index = 0;
    KeyEntry entry;
  };
  // An entry that is about to be replaced, and the region that it is bound to, if any.
  struct Tenancy {
    Slot slot;
    std::optional<Slot> parent;
  };

  std::optional<Slot> load(Turn& turn, std::uint32_t index);
  std::optional<Tenancy> load_tenancy(Turn& turn, std::uint32_t index);
  // Gives up whatever the entry reaches. Returns when no DMA uses it any more.
  Time vacate(Tenancy& old);
  void change(KeyChange what, std::uint32_t index, const KeyEntry& entry, Qpn qpn = {},
              Lid peer = {});
  KeyOutcome occupy(const Turn& turn, sim::Step step, Cycles cost, Time drained);

  Chip& chip_;
  KeyTable& keys_;
  TranslationTable& translations_;
  const DataMover& mover_;
  Time free_at_{};
};

}  // namespace hcasim::hca
