#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/mthca/provider/context.h"
#include "driver_shim/mthca/provider/slots.h"

namespace hcasim::mthca::provider {

// A chain of send WQEs, in which each is described by the one before it.
class SendQueue {
 public:
  SendQueue(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec);

  const Slots& slots() const { return slots_; }
  host::VirtualAddress record() const { return record_; }
  std::uint32_t room() const { return slots_.count() - posted_.size(); }
  std::uint32_t head() const { return static_cast<std::uint32_t>(posted_.head()); }

  // The requests must fit.
  void post(std::span<const verbs::SendRequest> list);
  std::optional<Posted::Retired> retire(std::uint32_t address) {
    return posted_.retire(slots_, address);
  }
  void reset();
  void release_vectors();

 private:
  void post_with_one_doorbell(std::span<const verbs::SendRequest> list);
  // Returns its size in units.
  std::uint8_t push(const verbs::SendRequest& request, bool has_doorbell);
  void form_ring();

  Context& context_;
  hca::Qpn qpn_;
  verbs::QpSpec spec_;
  Slots slots_;
  Posted posted_;
  host::VirtualAddress record_;
  std::optional<verbs::Region> vectors_;  // one for each slot of a Tavor UD QP
  bool ring_formed_ = false;
};

}  // namespace hcasim::mthca::provider
