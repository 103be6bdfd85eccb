#include "scenarios/engine/iser/fmr_pool.h"

namespace hcasim::scenarios::iser {

FmrPool::FmrPool(verbs::Context& context, const IserSettings& settings)
    : driver_{context.driver()} {
  const verbs::FmrSpec spec{.pd = context.pd(),
                            .access = hca::Access::local_write | peer_rights,
                            .max_pages = divide_up(settings.io_size, host::page_size)};
  // The other tasks hold at most one each, so a pool that has run out has a whole batch to unmap.
  for (std::uint32_t i = 0; i < settings.queue_depth - 1 + settings.fmr_batch; ++i) {
    keys_.push_back({.key = require(driver_.alloc_fmr(spec), "allocate an FMR")});
    unmapped_.push_back(&keys_.back());
  }
}

PooledKey& FmrPool::take(const DataRange& data, Chain& /*chain*/, Trail& trail) {
  if (unmapped_.empty()) {
    unmap(used_, trail);
    unmapped_.swap(used_);
  }
  PooledKey& key = *unmapped_.back();
  unmapped_.pop_back();

  pages_.clear();
  for (DataRange rest = data; rest.length > 0; rest = rest.after(rest.first_segment().length)) {
    pages_.push_back(rest.bus_address());
  }
  const Time began = sim::now();
  key.key = require(driver_.map_fmr(key.key, pages_, raw(data.address)), "map an FMR");
  key.needs_invalidation = true;
  trail.add(Part::registration, Chore::map_fmr, began, sim::now());
  return key;
}

void FmrPool::invalidate(PooledKey& key, Chain& /*chain*/, Trail& trail) {
  PooledKey* const only = &key;
  unmap({&only, 1}, trail);
}

void FmrPool::give_back(PooledKey& key) {
  (key.needs_invalidation ? used_ : unmapped_).push_back(&key);
}

void FmrPool::unmap(std::span<PooledKey* const> batch, Trail& trail) {
  batch_keys_.clear();
  for (PooledKey* key : batch) {
    batch_keys_.push_back(key->key);
    key->needs_invalidation = false;
  }
  const Time began = sim::now();
  require(driver_.unmap_fmrs(batch_keys_), "unmap FMRs");
  trail.add(Part::invalidation, Chore::unmap_fmrs, began, sim::now());
}

}  // namespace hcasim::scenarios::iser
