#pragma once

#include <variant>

#include "models/hca/cache.h"

namespace hcasim::hca {

// Which QP contexts are on chip. How a card keeps a running QP in its table is its own secret,
// so the state itself stays in QueuePair, and this adds only the time and the PCIe read of a miss.
class ContextCache {
 public:
  explicit ContextCache(Chip& chip)
      : chip_{chip}, cache_{chip, CacheKind::qp_context, chip.config.qp_cache_entries} {}

  // False, with the turn stalled, until the context is on chip.
  bool load(Turn& turn, Qpn qpn) {
    const auto locate = [&] { return chip_.formats.locate_qp_context(qpn); };
    const auto decode = [](ConstBytes /*bytes*/) { return std::monostate{}; };
    return cache_.load(turn, raw(qpn), locate, decode) != nullptr;
  }

  void put(Qpn qpn) { cache_.put(raw(qpn), {}); }
  void drop(Qpn qpn) { cache_.drop(raw(qpn)); }

 private:
  Chip& chip_;
  Cache<std::monostate> cache_;
};

}  // namespace hcasim::hca
