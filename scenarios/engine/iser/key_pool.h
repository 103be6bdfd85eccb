#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "scenarios/engine/iser/breakdown.h"
#include "scenarios/engine/iser/buffers.h"
#include "scenarios/engine/iser/chain.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios::iser {

// A fast-register region, a window or an FMR, lent to one I/O at a time.
struct PooledKey {
  hca::Key key{};
  bool needs_invalidation = false;
  verbs::PageList pages;  // of a fast-register region
};

// The keys of one connection. Each way to register memory is a subclass. One that works by requests
// adds them to `chain`. One that works by the CPU takes its time at once, and adds that to `trail`.
class KeyPool {
 public:
  // `memory` holds every buffer, and no I/O is longer than `settings.io_size`.
  static std::unique_ptr<KeyPool> make(verbs::Context& context, const IserSettings& settings,
                                       Registration registration, host::VirtualAddress memory,
                                       std::uint64_t memory_bytes);
  KeyPool(const KeyPool&) = delete;
  KeyPool& operator=(const KeyPool&) = delete;
  virtual ~KeyPool() = default;

  // Opens `data` to the peer, which names it by its virtual address. If nothing has invalidated the
  // key's previous use, that comes first.
  virtual PooledKey& take(const DataRange& data, Chain& chain, Trail& trail) = 0;
  virtual void invalidate(PooledKey& key, Chain& chain, Trail& trail) = 0;
  virtual void give_back(PooledKey& key) = 0;

  // An lkey for all the buffers, if this way of registering needs one. Otherwise a pooled key is
  // an lkey too.
  virtual std::optional<hca::Key> standing_lkey() const { return std::nullopt; }

 protected:
  // Linux grants both, whichever way the data goes.
  static constexpr hca::Access peer_rights = hca::Access::remote_read | hca::Access::remote_write;

  KeyPool() = default;
};

}  // namespace hcasim::scenarios::iser
