#pragma once

#include "driver_shim/checker/mlx4/slot_rules.h"
#include "models/hca/contexts.h"

namespace hcasim::hca {
class Engine;
}

namespace hcasim::mlx4::inspection {

// A send queue as its QP's context describes it. It is read through the translation table in host
// memory, in no time and past the card's caches.
class SendRingView {
 public:
  // The context must have a send ring.
  SendRingView(hca::Engine& engine, const hca::QpContext& context);

  std::uint32_t entries() const { return ring_.entries; }
  std::uint32_t stride() const { return ring_.stride; }
  SendFormat format() const { return format_; }

  // Nothing where the card could not reach the slot either.
  std::optional<RawBytes> read(std::uint32_t counter) const;

 private:
  std::optional<host::BusAddress> locate(std::uint64_t offset) const;

  hca::Engine* engine_;
  hca::Ring ring_;
  SendFormat format_;
};

// Null unless the QP is out of RESET, and can send.
const hca::QpContext* sending_context(const hca::Engine& engine, hca::Qpn qpn);

}  // namespace hcasim::mlx4::inspection
