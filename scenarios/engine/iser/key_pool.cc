#include "scenarios/engine/iser/key_pool.h"

#include <deque>
#include <vector>

#include "scenarios/engine/iser/fmr_pool.h"

namespace hcasim::scenarios::iser {
namespace {

using hca::Access;

// Keys that work requests open and close. As in Linux, the last given back is the first taken.
class RequestPool : public KeyPool {
 public:
  PooledKey& take(const DataRange& data, Chain& chain, Trail& trail) final {
    invariant(!free_.empty(), "the pool has a key for each task");
    PooledKey& key = *free_.back();
    free_.pop_back();
    if (key.needs_invalidation) invalidate(key, chain, trail);
    key.key = hca::with_next_tag(key.key);
    add_registration(key, data, chain);
    key.needs_invalidation = true;
    return key;
  }

  void invalidate(PooledKey& key, Chain& chain, Trail& /*trail*/) final {
    chain.add(hca::Opcode::local_inv).invalidate = key.key;
    key.needs_invalidation = false;
  }

  void give_back(PooledKey& key) final { free_.push_back(&key); }

 protected:
  void add(const PooledKey& key) { free_.push_back(&keys_.emplace_back(key)); }

 private:
  virtual void add_registration(const PooledKey& key, const DataRange& data, Chain& chain) = 0;

  std::deque<PooledKey> keys_;
  std::vector<PooledKey*> free_;
};

class FastRegionPool final : public RequestPool {
 public:
  FastRegionPool(verbs::Context& context, const IserSettings& settings) : context_{context} {
    const std::uint32_t pages = divide_up(settings.io_size, host::page_size);
    for (std::uint32_t i = 0; i < settings.queue_depth; ++i) {
      add({.key = context.alloc_fast_region(pages), .pages = context.alloc_page_list(pages)});
    }
  }

 private:
  void add_registration(const PooledKey& key, const DataRange& data, Chain& chain) override {
    chain.add(hca::Opcode::fast_reg).fast_reg =
        require(context_.map_pages(key.pages, data.address, data.length, key.key,
                                   Access::local_write | peer_rights),
                "map an I/O's pages");
  }

  verbs::Context& context_;
};

class WindowPool final : public RequestPool {
 public:
  WindowPool(verbs::Context& context, const IserSettings& settings, host::VirtualAddress memory,
             std::uint64_t bytes)
      : region_{context.register_region(memory, bytes, Access::local_write | Access::mw_bind).key} {
    for (std::uint32_t i = 0; i < settings.queue_depth; ++i) {
      add({.key = context.alloc_window(hca::WindowType::two).rkey});
    }
  }

  std::optional<hca::Key> standing_lkey() const override { return region_; }

 private:
  void add_registration(const PooledKey& key, const DataRange& data, Chain& chain) override {
    chain.add(hca::Opcode::bind_mw).bind = {.rkey = key.key,
                                            .type = hca::WindowType::two,
                                            .region = region_,
                                            .address = raw(data.address),
                                            .length = data.length,
                                            .access = peer_rights};
  }

  hca::Key region_;
};

}  // namespace

std::unique_ptr<KeyPool> KeyPool::make(verbs::Context& context, const IserSettings& settings,
                                       Registration registration, host::VirtualAddress memory,
                                       std::uint64_t memory_bytes) {
  switch (registration) {
    case Registration::fast_reg: break;
    case Registration::window:
      return std::make_unique<WindowPool>(context, settings, memory, memory_bytes);
    case Registration::fmr: return std::make_unique<FmrPool>(context, settings);
  }
  return std::make_unique<FastRegionPool>(context, settings);
}

}  // namespace hcasim::scenarios::iser
