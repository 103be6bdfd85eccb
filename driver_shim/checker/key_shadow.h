#pragma once

#include <unordered_map>

#include "driver_shim/verbs/work.h"
#include "models/hca/events.h"

namespace hcasim::checker {

// The keys that a card holds, for asking what it would make of a WQE.
class KeyShadow {
 public:
  explicit KeyShadow(hca::KeyRules rules) : rules_{rules} {}

  void note(const hca::KeyChanged& event);

  hca::KeyVerdict check_access(hca::KeyUser user, hca::KeyUse use, const verbs::Sge& sge) const;
  hca::KeyVerdict check_bind(hca::KeyUser user, const verbs::Bind& bind) const;
  hca::KeyVerdict check_invalidate(hca::KeyUser user, hca::Key key) const;

 private:
  hca::KeyEntry entry_of(hca::Key key) const;

  hca::KeyRules rules_;
  std::unordered_map<std::uint32_t, hca::KeyEntry> entries_;  // by their place in the card's table
};

}  // namespace hcasim::checker
