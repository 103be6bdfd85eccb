#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "scenarios/engine/iser/buffers.h"
#include "scenarios/engine/iser/chain.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios::iser {

// A fast-register region or a window, lent to one I/O at a time.
struct PooledKey {
  hca::Key key{};
  bool needs_invalidation = false;
  verbs::PageList pages;  // of a region
};

// The keys of one connection. As in Linux, the one that was given back last is taken first.
// Each way to register memory is a subclass.
class KeyPool {
 public:
  // `memory` holds every buffer, and no I/O is longer than `settings.io_size`.
  static std::unique_ptr<KeyPool> make(verbs::Context& context, const IserSettings& settings,
                                       host::VirtualAddress memory, std::uint64_t memory_bytes);
  KeyPool(const KeyPool&) = delete;
  KeyPool& operator=(const KeyPool&) = delete;
  virtual ~KeyPool() = default;

  // Adds the requests that open `data` to the peer, after one that invalidates the key's previous
  // use if nothing has yet. The peer names the data by its virtual address.
  PooledKey& take(const DataRange& data, Chain& chain);
  static void invalidate(PooledKey& key, Chain& chain);
  void give_back(PooledKey& key) { free_.push_back(&key); }

  // An lkey for all the buffers, if this way of registering needs one. Otherwise a pooled key is
  // an lkey too.
  virtual std::optional<hca::Key> standing_lkey() const { return std::nullopt; }

 protected:
  KeyPool() = default;
  void add(const PooledKey& key);

 private:
  virtual void add_registration(const PooledKey& key, const DataRange& data, Chain& chain) = 0;

  std::deque<PooledKey> keys_;
  std::vector<PooledKey*> free_;
};

}  // namespace hcasim::scenarios::iser
