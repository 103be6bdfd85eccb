#include "models/hca/context_cache.h"

#include <algorithm>

#include "models/hca/qp_list.h"

namespace hcasim::hca {

ContextCache::ContextCache(Chip& chip)
    : chip_{chip}, contexts_{chip, CacheKind::qp_context, chip.config.qp_cache_entries} {
  if (const std::uint32_t entries = chip.config.responder_cache_entries; entries != 0) {
    responders_.emplace(chip, CacheKind::qp_context, entries);
  }
}

bool ContextCache::load_first(Turn& turn, const QpList& waiting) {
  if (load(turn, waiting[0].qpn)) return true;

  // No more QPs than a set has ways, so that none can push out the first.
  const std::size_t reach = std::min<std::size_t>(waiting.size(), Presence::ways);
  std::uint32_t misses = 1;
  for (std::size_t place = 1; place < reach && misses < chip_.config.qp_cache_fills; ++place) {
    Turn ahead{turn.now};
    if (!load(ahead, waiting[place].qpn)) ++misses;
  }
  return false;
}

void ContextCache::put(Qpn qpn) {
  contexts_.put(raw(qpn), {});
  if (responders_) responders_->put(raw(qpn), {});
}

void ContextCache::drop(Qpn qpn) {
  contexts_.drop(raw(qpn));
  if (responders_) responders_->drop(raw(qpn));
}

}  // namespace hcasim::hca
