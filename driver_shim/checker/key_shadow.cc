#include "driver_shim/checker/key_shadow.h"

namespace hcasim::checker {

void KeyShadow::note(const hca::KeyChanged& event) {
  if (event.change == hca::KeyChange::removed) {
    entries_.erase(event.index);
  } else {
    entries_[event.index] = event.entry;
  }
}

// Only a WQE that is already suspect is looked up, so a search is cheap enough.
hca::KeyEntry KeyShadow::entry_of(hca::Key key) const {
  const hca::KeyEntry* nearest = nullptr;
  for (const auto& [index, entry] : entries_) {
    if (entry.key == key) return entry;
    const bool differs_in_tag = hca::with_tag(entry.key, 0) == hca::with_tag(key, 0);
    if (differs_in_tag && (nearest == nullptr || entry.key < nearest->key)) nearest = &entry;
  }
  return nearest == nullptr ? hca::KeyEntry{} : *nearest;
}

hca::KeyVerdict KeyShadow::check_access(hca::KeyUser user, hca::KeyUse use,
                                        const verbs::Sge& sge) const {
  return hca::check_access(entry_of(sge.lkey), user, use, {sge.address, sge.length, sge.lkey});
}

hca::KeyVerdict KeyShadow::check_bind(hca::KeyUser user, const verbs::Bind& bind) const {
  const hca::Bind asked{bind.rkey,   bind.region, bind.address,   bind.length,
                        bind.access, bind.type,   bind.zero_based};
  const hca::KeyVerdict verdict = hca::check_window(entry_of(bind.rkey), user, asked);
  if (verdict || bind.length == 0) return verdict;
  return hca::check_parent(entry_of(bind.region), user, asked);
}

hca::KeyVerdict KeyShadow::check_invalidate(hca::KeyUser user, hca::Key key) const {
  return hca::check_invalidate(entry_of(key), user, hca::KeyUse::local_invalidate, key, rules_);
}

}  // namespace hcasim::checker
