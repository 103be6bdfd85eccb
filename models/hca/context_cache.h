#pragma once

#include <optional>
#include <variant>

#include "models/hca/cache.h"

namespace hcasim::hca {

class QpList;

// Which QP contexts are on chip. How a card keeps a running QP in its table is its own secret,
// so the state itself stays in QueuePair, and this adds only the time and the PCIe read of a miss.
class ContextCache {
 public:
  explicit ContextCache(Chip& chip);

  // False, with the turn stalled, until the context is on chip.
  bool load(Turn& turn, Qpn qpn) { return load(contexts_, turn, qpn); }
  // The same for the part that answers a peer's requests, which some cards keep apart.
  bool load_responder(Turn& turn, Qpn qpn) {
    return load(responders_ ? *responders_ : contexts_, turn, qpn);
  }
  // The same for the first QP of a list. While it waits, those behind it start their own misses.
  bool load_first(Turn& turn, const QpList& waiting);

  void put(Qpn qpn);
  void drop(Qpn qpn);

 private:
  using Presence = Cache<std::monostate>;

  bool load(Presence& cache, Turn& turn, Qpn qpn) {
    const auto locate = [&] { return chip_.formats.locate_qp_context(qpn); };
    const auto decode = [](ConstBytes /*bytes*/) { return std::monostate{}; };
    return cache.load(turn, raw(qpn), locate, decode) != nullptr;
  }

  Chip& chip_;
  Presence contexts_;
  std::optional<Presence> responders_;
};

}  // namespace hcasim::hca
